// Draws shapes whose points lie on a unit square.
#import "style.typ": *

#let layer(data, width, height) = {
  let points = data.points.map(((x, y)) => (x * width, (1 - y) * height))
  if points.len() == 0 { return }
  let slot = calc.min(24pt, 0.72 * width / (points.len() + 0.2))
  let path(stroke) = place(curve(
    stroke: stroke,
    curve.move(points.first()),
    ..points.slice(1).map(curve.line),
  ))
  if data.kind == "band" {
    place(polygon(fill: wash, ..points))
  } else if data.kind == "squares" {
    for ((x, y), size) in points.zip(data.sizes) {
      let (w, h) = (data.cell.at(0) * width * calc.abs(size), data.cell.at(1) * height * calc.abs(size))
      let look = if size > 0 { (fill: ink) } else { (stroke: 0.25pt + accent.lighten(30%)) }
      place(dx: x - w / 2, dy: y - h / 2, rect(width: w, height: h, ..look))
    }
  } else if data.kind == "line" {
    path(0.9pt + accent)
  } else if data.kind == "dashed" {
    path((paint: ink, thickness: 0.5pt, dash: "dashed"))
  } else {
    let floor = (1 - data.floor) * height
    let radius = if points.len() > 60 { 1pt } else { 1.5pt }
    for (x, y) in points {
      if data.kind == "bars" {
        let bar = rect(width: slot, height: calc.abs(floor - y), fill: accent.lighten(55%))
        place(dx: x - slot / 2, dy: calc.min(y, floor), bar)
      } else if data.kind == "dashes" {
        place(line(start: (x - slot * 0.6, y), length: slot * 1.2, stroke: 0.9pt + ink))
      } else if data.kind == "dots" {
        place(dx: x - radius, dy: y - radius, circle(radius: radius, fill: accent))
      } else {
        for lean in (-2pt, 2pt) {
          place(line(start: (x - 2pt, y - lean), end: (x + 2pt, y + lean), stroke: 0.8pt + ink))
        }
      }
    }
  }
}

#let plot(data) = layout(room => {
  set text(size: 7.5pt, fill: muted)
  let (left, height) = (38pt, data.height * 1pt)
  let width = room.width - left - 8pt
  box(width: 100%, height: height + 27pt, inset: (left: left, top: 4pt), {
    set align(start)
    for each in data.layers.filter(each => each.kind == "band") { layer(each, width, height) }
    for (at, name) in data.y.ticks {
      let y = (1 - at) * height
      place(line(start: (0pt, y), length: width, stroke: hairline))
      place(dx: -33pt, dy: y - 2.5pt, box(width: 30pt, align(right, name)))
    }
    for (at, name) in data.x.ticks {
      place(line(start: (at * width, height), length: 2pt, angle: 90deg, stroke: 0.4pt + muted))
      place(dx: at * width - 40pt, dy: height + 4pt, box(width: 80pt, align(center, name)))
    }
    for each in data.layers.filter(each => each.kind != "band") { layer(each, width, height) }
    place(dy: height + 14pt, box(width: width, align(center, data.x.title)))
    let upright = box(width: height, align(center, data.y.title))
    place(dx: -left, rotate(-90deg, reflow: true, upright))
  })
})

// A few figures as bars from left to right, each with its label and its value.
#let bars(data) = {
  set text(size: 8pt)
  grid(
    columns: (2fr, 3fr, auto),
    column-gutter: 6pt,
    row-gutter: 5pt,
    inset: (y: 1pt),
    align: (right + horizon, left + horizon, right + horizon),
    ..data.bars.map(((name, start, length, words, faulty)) => (
      name,
      move(dx: start * 100%, rect(
        width: length * 100% + 0.5pt,
        height: 9pt,
        fill: if faulty { verdict-colours.fail.lighten(20%) } else { wash },
        stroke: if not faulty { 0.4pt + accent },
      )),
      words,
    )).flatten(),
  )
}

#let chart(data) = block(breakable: false, spacing: 0pt, {
  set block(spacing: 4pt)
  block(text(size: 9pt, weight: "bold", data.title))
  let (drawing, values) = if "bars" in data {
    (bars(data), data.bars.map(row => " " + row.at(0) + ": " + row.at(3) + ".").join())
  } else { (plot(data), "") }
  figure(pdf.artifact(drawing), alt: data.title + ". " + data.caption + values, outlined: false)
  block(text(size: 8pt, fill: muted, data.caption))
})
