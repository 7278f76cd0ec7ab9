// The picture of a signature. A replay sets it again to compare, so any change here makes the
// stamps on issued reports look forged. Its words arrive as data, and are never read as markup.
#let stamp = json(bytes(sys.inputs.stamp))

#set document(title: "Signature", date: datetime(year: 2000, month: 1, day: 1))
#set page(width: stamp.width * 1pt, height: stamp.height * 1pt, margin: 0pt, fill: none)
#set text(font: "Libertinus Serif", size: 10pt, fill: rgb("#1b2733"), ligatures: false)
#set text(number-type: "lining")

#let shrunk(line) = layout(room => {
  let share = calc.min(1, room.width / measure(line).width)
  scale(share * 100%, reflow: true, box(width: measure(line).width, line))
})

#pdf.artifact(pad(1pt, block(
  width: 100%,
  height: 100%,
  inset: (x: 7pt),
  radius: 2pt,
  stroke: 0.6pt + rgb("#1f4e79"),
  align(horizon, stack(
    spacing: 6pt,
    shrunk[Digitally signed by #stamp.name],
    text(size: 8.5pt, fill: rgb("#566270"), stamp.time),
  )),
)))
