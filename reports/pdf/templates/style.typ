#let ink = rgb("#1b2733")
#let accent = rgb("#1f4e79")
#let muted = rgb("#566270")
#let hairline = 0.4pt + luma(200)
#let wash = rgb("#e3eaf2")
#let verdict-colours = (pass: rgb("#1d6b3c"), fail: rgb("#a61c1c"), inconclusive: rgb("#855a00"))
#let at-fault = rgb("#f6dcdc")
#let small = 0.87em
