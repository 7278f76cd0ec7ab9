"""certify plugins"""

from certify.cli.common import show
from reports.wording import printable


def plugins() -> None:
    """List the installed plug-ins, and say why any cannot be used."""
    from certify.installed import REGISTRIES

    lines = []
    for kind, registry in REGISTRIES.items():
        for name in registry.offered:
            if fault := registry.fault(name):
                lines.append(f"{kind} {name}: NOT USABLE: {fault}")
            elif plugin := registry.plugin(name):
                lines.append(
                    f"{kind} {name}: {plugin.package} {plugin.version} (code {plugin.source})"
                )
    show("".join(f"{printable(line)}\n" for line in lines or ["No plug-in is installed."]))
