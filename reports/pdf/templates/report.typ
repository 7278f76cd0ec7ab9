// Lays out a list of blocks. All text arrives as JSON strings, so none of it is read as markup.
#import "style.typ": *
#import "chart.typ": chart

#let report = json(bytes(sys.inputs.document))

#set document(title: report.title + " " + report.id, author: report.author)
#set text(font: ("Libertinus Serif", ..if report.font != none { (report.font,) }))
#set text(size: 10pt, fill: ink, lang: "en", ligatures: false)
#set text(number-width: "tabular", number-type: "lining")
#set page(
  paper: report.paper,
  margin: (x: report.signature.right * 1pt, top: 18mm, bottom: report.signature.bottom * 1pt),
  footer: context text(size: 8pt, fill: muted)[
    Report #report.id, revision #report.revision#if report.draft != none [, *DRAFT*] #h(1fr)
    Page #counter(page).display() of #counter(page).final().first()
  ],
)
#set par(spacing: 0.9em, leading: 0.55em)
#set heading(numbering: "1.1")
#show heading: set text(fill: accent)
#show heading: set block(above: 1.4em, below: 0.8em)
#show title: set text(size: 22pt, fill: accent)

// A long unbroken word, such as a seed, may wrap anywhere rather than run off the page.
#let wrapping(words) = if words.len() > 40 and words.contains(regex("\S{41}")) {
  show regex("\S{41,}"): it => it.text.clusters().map(box).join()
  words
} else { words }

#let listing(data) = {
  set text(size: small)
  let sides = data.align.clusters()
  let aligns = (l: left, w: left, r: right, c: center)
  show: block.with(breakable: data.rows.len() > 8)
  table(
    columns: sides.map(side => if side in "lrc" { auto } else if side == "w" { 1fr } else { int(side) * 1fr }),
    align: sides.map(side => aligns.at(side, default: left)),
    inset: (x: 4pt, y: 0.33em),
    stroke: (_, y) => (bottom: if y == 0 { 0.6pt + ink } else { hairline }),
    fill: (_, y) => if y - 1 in data.marked { at-fault },
    table.header(..data.header.map(strong)),
    ..data.rows.flatten().map(wrapping),
  )
}

#let facts(data) = block(breakable: data.rows.len() > 8 or data.rows.any(row => row.at(1).len() > 600), grid(
  columns: (auto, 1fr),
  gutter: 0.8em,
  ..data.rows.map(((name, value, code)) => (
    text(fill: muted, name),
    if code { text(font: "DejaVu Sans Mono", size: 8pt, wrapping(value)) } else { wrapping(value) },
  )).flatten(),
))

#let verdict(data) = {
  let colour = verdict-colours.at(data.verdict)
  block(width: 100%, inset: 1em, above: 1.2em, stroke: (left: 4pt + colour), fill: luma(245), grid(
    columns: (auto, 1fr),
    gutter: 16pt,
    align: horizon,
    text(size: if " " in data.word { 18pt } else { 24pt }, weight: "bold", fill: colour, upper(data.word)),
    text(size: 11.5pt, data.text),
  ))
}

#let fault(data) = block(stroke: (left: 2pt + verdict-colours.fail), inset: (left: 8pt, y: 2pt), {
  set block(spacing: 0.55em)
  block(sticky: true, strong(wrapping(data.title)))
  block(wrapping(data.text))
  block[#text(fill: verdict-colours.fail)[*To do:*] #wrapping(data.action)]
})

#let files(data) = for (at, (name, verdict, words, checksum)) in data.rows.enumerate() {
  set text(size: small)
  block(
    width: 100%,
    spacing: 0pt,
    breakable: words.len() > 2000,
    inset: 4pt,
    stroke: (bottom: hairline),
    fill: if at in data.marked { at-fault },
  )[
    *#wrapping(name)* #h(1fr) #verdict \
    #wrapping(words) \
    #text(fill: muted)[SHA-256] #text(font: "DejaVu Sans Mono", size: 7.5pt, checksum)
  ]
}

#let draw(data) = if data.kind == "heading" {
  if data.new-page { pagebreak(weak: true) }
  heading(level: data.level, wrapping(data.text))
} else if data.kind == "label" {
  block(above: 1.25em, below: 0.65em, sticky: true, text(size: 1.1em, fill: accent, strong(data.text)))
} else if data.kind == "paragraph" {
  let words = par(if data.lead != "" { strong(data.lead) + " " } + wrapping(data.text))
  if data.sticky { block(sticky: true, words) } else { words }
} else if data.kind == "lines" {
  par(data.lines.map(wrapping).join(linebreak()))
} else if data.kind == "note" {
  block(above: 0.6em, text(size: small, fill: muted, data.text))
} else if data.kind == "bullets" {
  set text(size: small) if data.small
  list(spacing: if data.small { 0.6em } else { 0.75em }, ..data.items.map(wrapping))
} else if data.kind == "columns" {
  block(above: 1.3em, grid(columns: (1fr, 1fr), gutter: 14pt, ..data.blocks.map(draw)))
} else if data.kind == "contents" {
  pagebreak(weak: true)
  show outline.entry: set text(size: small)
  outline(depth: 1)
} else {
  let others = (table: listing, facts: facts, verdict: verdict, fault: fault, files: files, chart: chart)
  others.at(data.kind)(data)
}

#for name in report.attached {
  pdf.attach(
    name,
    relationship: "source",
    mime-type: "application/json",
    description: if name == "issue.json" { "This revision" } else { "Everything that a job found" },
  )
}

#let letterhead = grid(
  columns: (1fr, auto),
  gutter: 12pt,
  {
    title(report.title)
    text(fill: muted)[Report #wrapping(report.id), revision #report.revision]
    if report.draft != none {
      linebreak()
      text(fill: verdict-colours.inconclusive, report.draft)
    }
  },
  stack(dir: ltr, spacing: 8pt, ..report.images.map(name => image(
    read(name, encoding: none),
    width: if name == "logo" { 36mm } else { 18mm },
    height: 16mm,
    fit: "contain",
    alt: "The lab's " + name.replace("_", " "),
  ))),
)

// A signature is drawn in the empty box, which always stands at the same place on page one.
#place(bottom, float: true, clearance: 8pt, block(stroke: (top: hairline), inset: (top: 3pt), grid(
  columns: (1fr, report.signature.width * 1pt),
  gutter: 12pt,
  align: bottom,
  block(inset: (bottom: 14pt))[#text(fill: muted)[Authorised by] \ #wrapping(report.signatory)],
  box(height: report.signature.height * 1pt),
)))

// Page one is all that comes before the contents. If it is long, its type is set a little smaller.
#let split = report.blocks.position(data => data.kind == "contents")
#let page-one(size) = {
  set text(size: size)
  letterhead
  for data in report.blocks.slice(0, split) { draw(data) }
}
#if split == none { page-one(10pt) } else {
  context {
    let width = page.width - 2 * page.margin.left
    let room = page.height - page.margin.top - page.margin.bottom - (report.signature.height + 12) * 1pt
    let fits(size) = measure(block(width: width, page-one(size))).height <= room
    page-one((10pt, 9.5pt, 9pt, 8.5pt, 8pt).find(size => size == 8pt or fits(size)))
  }
  for data in report.blocks.slice(split) { draw(data) }
}

// Placed, so that it never has a page to itself.
#place(center, dy: 0.8em, text(fill: muted)[End of report])
