package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
	"time"
)

const tableHead = `| job | input MB | peer | its s | hfmt s | ratio | goal | Go API s | its ratio | I/O floor s | peak MB |
| --- | --: | --- | --: | --: | --: | --: | --: | --: | --: | --: |
`

func (r result) ratio(hfmt usage) float64 { return r.peer.Seconds() / hfmt.wall.Seconds() }

func (r result) String() string {
	ratio := func(hfmt usage) string {
		if r.peer == 0 || hfmt.wall == 0 {
			return ""
		}
		if text := times(r.ratio(hfmt)); r.ratio(hfmt) >= r.goal {
			return text
		}
		return "**" + times(r.ratio(hfmt)) + "**"
	}
	goal := ""
	if r.goal > 0 {
		goal = fmt.Sprintf("%gx", r.goal)
	}
	return "| " + strings.Join([]string{
		r.name, megabytes(r.size), r.row.peer.name, seconds(r.peer), seconds(r.cli.wall), ratio(r.cli), goal,
		seconds(r.api.wall), ratio(r.api), seconds(r.floor), megabytes(r.cli.memory),
	}, " | ") + " |"
}

// times rounds down, so that a near miss does not read as the goal.
func times(ratio float64) string {
	if ratio < 1 {
		return fmt.Sprintf("%.2fx", math.Floor(ratio*100)/100)
	}
	return fmt.Sprintf("%.1fx", math.Floor(ratio*10)/10)
}

func seconds(d time.Duration) string {
	if d == 0 {
		return ""
	}
	if d < time.Millisecond {
		return fmt.Sprintf("%.4f", d.Seconds())
	}
	return fmt.Sprintf("%.3f", d.Seconds())
}

func megabytes(size int64) string { return fmt.Sprintf("%.0f", float64(size)/1e6) }

// drawChart draws each row's ratio as a bar, with a mark at its goal.
func drawChart(results []result) []byte {
	const left, span, right, top, pitch = 210, 440, 150, 36, 24
	results = slices.DeleteFunc(results, func(r result) bool { return r.peer == 0 || r.goal < 1 })
	most := 1.0
	for _, r := range results {
		most = max(most, r.goal, r.ratio(r.cli))
	}
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="%d" y="20" font-weight="bold">Times faster than the peer (the black mark is the goal)</text>
`, left+span+right, top+pitch*len(results)+8, left)
	for i, r := range results {
		y, bar, goal := top+pitch*i, span*r.ratio(r.cli)/most, span*r.goal/most
		svg = fmt.Appendf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y+13, html.EscapeString(r.name))
		svg = fmt.Appendf(svg, `<rect x="%d" y="%d" width="%.0f" height="17" fill="#4c8fc9"/>`, left, y, bar)
		svg = fmt.Appendf(svg, `<rect x="%.0f" y="%d" width="2" height="21"/>`, left+goal-1, y-2)
		svg = fmt.Appendf(svg, `<text x="%.0f" y="%d">%s %s</text>`+"\n", left+max(bar, goal)+6, y+13, times(r.ratio(r.cli)), r.row.peer.name)
	}
	return append(svg, "</svg>\n"...)
}
