"""Run by the first release, this printed released_program.txt. Neither file may change."""

import certify

stages = []
job = certify.run(
    games=["baccarat", "three-card-poker"],
    settings={"baccarat.decks": 6},
    rounds=5000,
    seed="released",
    out="batch",
    progress=lambda stage, done, total: stages.append(stage),
)
print(isinstance(job, certify.Job), job.results.verdict, job.results.digest, bool(stages))
for bet in job.results.bets:
    print(bet.game, bet.bet, f"{bet.observed.rtp:.6f}")
print([f"{bet.rtp:.6f}" for bet in certify.theory("sic-bo").bets[:4]])
print([item.name for item in certify.run(games=["roulette"], dry_run=True).items][:1])
print(certify.replay(job.folder).differences, certify.replay(job.report).differences)
print(bool(certify.show_round("batch", "baccarat", 7)))
print(bool(certify.report("batch", amend="A reason")))

spins = certify.verify(globals()["SPINS"], out="spins", report=False).results
print(spins.kind, spins.digest, [each.count for each in spins.data_sets])
log = certify.audit(globals()["LOG"], game="baccarat", out="log", report=False).results
print(log.kind, log.digest, log.audit.rounds)
try:
    certify.run(games=["craps of ours"])
except certify.InputError:
    print("refused")
