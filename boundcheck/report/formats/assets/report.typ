#let faint = rgb("#5c616a")
#let blue = rgb("#1b5fa8")
#let hairline = 0.5pt + rgb("#c9cdd3")

#set page(paper: "a4", margin: (x: 20mm, y: 22mm), numbering: "1")
#set text(font: ("New Computer Modern", "New Computer Modern Math"), size: 10pt, lang: "en", hyphenate: false)
#set par(leading: 0.55em)
#set block(spacing: 0.75em)
#show raw: set text(size: 1.02em)
#show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
#show heading.where(level: 1): set block(above: 1.7em, below: 0.8em)
#show heading.where(level: 3): set text(size: 10.5pt)

#let target(anchor) = if anchor != "" [#metadata(none)#label(anchor)]
#let goto(anchor, body) = link(label(anchor), text(fill: blue, body))
#let verdict(body, colour) = box(text(fill: colour, size: 8.5pt, weight: "bold", body))
#let masthead(title) = {
  block(below: 1em, text(size: 18pt, weight: "bold", title))
  context text(size: 8.5pt, query(heading.where(level: 1)).map(section => {
    let place = section.location()
    box(link(place, text(fill: blue, section.body)) + text(fill: faint)[~#place.page()])
  }).join(h(0.9em, weak: true)))
}
#let section(title, anchor) = [#heading(title)#label(anchor)]
#let subsection(title, anchor) = [#heading(level: 2, title)#label(anchor)]
#let aside(body) = block(text(size: 9pt, fill: faint, body))

#let together(body) = block(above: 1.3em, breakable: false, body)

#let entry(title, anchor, mark, source) = block(
  above: 1.3em, width: 100%, stroke: (top: hairline), inset: (top: 0.8em), sticky: true, breakable: false,
  {
    grid(columns: (1fr, auto), column-gutter: 1em, [#heading(level: 3, title)#label(anchor)], mark)
    block(above: 0.6em, text(size: 8.5pt, fill: faint, source))
  },
)

// The tag and the verdict are part of the paragraph, so that they sit on its baselines.
#let hanging(tag, width, body) = par(hanging-indent: width, box(width: width, tag) + body)

#let claim(tag, anchor, says, mark, lines) = {
  let verdict = if mark != none { h(1em, weak: true) + box() + h(1fr) + sym.wj + mark }
  block(
    above: 0.9em, width: 100%, sticky: lines != (), breakable: false,
    hanging(target(anchor) + text(fill: faint, tag), 2.4em, says + verdict),
  )
  if lines != () {
    pad(left: 2.4em, block(stroke: (left: hairline), inset: (left: 0.8em, y: 0.2em), {
      set text(size: 9pt)
      for (depth, tag, body) in lines {
        block(spacing: 0.6em, inset: (left: depth * 1.4em), if tag == "" { body } else { hanging(tag, 1.8em, body) })
      }
    }))
  }
}

#let listing(aligns, head, cells) = {
  set text(size: 9pt)
  table(
    columns: aligns.len(), align: aligns, stroke: none, inset: (x: 6pt, y: 3.2pt),
    table.hline(stroke: 0.7pt), table.header(..head.map(strong), table.hline(stroke: hairline)),
    ..cells, table.hline(stroke: 0.7pt),
  )
}

#let plot(drawings, caption) = block(breakable: false, inset: (left: 2.4em), {
  drawings.join()
  block(above: 0.4em, text(size: 8.5pt, fill: faint, caption))
})
#let strips(drawings) = for drawing in drawings { block(spacing: 0pt, breakable: false, drawing) }

#let trace(points, colour, width, dashed, filled) = place(curve(
  stroke: (paint: colour, thickness: width, join: "round", dash: if dashed == 1 { (3pt, 2pt) }),
  fill: if filled == 1 { colour },
  curve.move(points.first()), ..points.slice(1).map(curve.line),
))
#let spot(x, y, radius, colour, filled) = place(
  dx: x - radius, dy: y - radius,
  circle(radius: radius, stroke: 0.9pt + colour, fill: if filled == 1 { colour } else { white }),
)
#let legend(x, y, share, colour, body) = place(dx: x - share * 400pt, dy: y - 3pt, box(
  width: 400pt, align((left, center, right).at(int(2 * share)), text(size: 8pt, fill: colour, body)),
))
