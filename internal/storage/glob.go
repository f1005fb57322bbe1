package storage

import (
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/hfmt/hfmt/record"
)

// maxAlternatives bounds what a pattern's braces multiply out to.
const maxAlternatives = 1 << 16

const globMarks = `*?[{\`

func isGlob(path string) bool { return strings.ContainsAny(path, globMarks) }

// prefixer is a file system that can list just the names that start in some way.
type prefixer interface {
	withPrefix(prefix string) dirReader
}

// scanBraces visits each unescaped brace and comma with the number of braces
// around it, until visit returns false.
func scanBraces(pattern string, visit func(i, depth int) bool) {
	depth := 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			if n := strings.IndexAny(pattern[i+1:], "[]/"); n >= 0 && pattern[i+1+n] == ']' {
				i += n + 1
			}
		case c == '{' || c == ',' || c == '}' && depth > 0:
			if c == '}' {
				depth--
			}
			if !visit(i, depth) {
				return
			}
			if c == '{' {
				depth++
			}
		}
	}
}

func splitOutsideBraces(list string) []string {
	var pieces []string
	start := 0
	scanBraces(list, func(i, depth int) bool {
		if list[i] == ',' && depth == 0 {
			pieces, start = append(pieces, list[start:i]), i+1
		}
		return true
	})
	return append(pieces, list[start:])
}

// firstBraces finds the first outermost pair of braces. If there is none, end is 0.
func firstBraces(pattern string) (start, end int) {
	scanBraces(pattern, func(i, depth int) bool {
		if depth == 0 && pattern[i] == '{' {
			start = i
		} else if depth == 0 && pattern[i] == '}' {
			end = i
		}
		return end == 0
	})
	return start, end
}

// expandBraces multiplies out the braces, whose alternatives may hold slashes.
func expandBraces(pattern string) ([]string, error) {
	var done []string
	for todo := []string{pattern}; len(todo) > 0; todo = todo[1:] {
		start, end := firstBraces(todo[0])
		if end == 0 {
			done = append(done, todo[0])
			continue
		}
		for _, choice := range splitOutsideBraces(todo[0][start+1 : end]) {
			todo = append(todo, todo[0][:start]+choice+todo[0][end+1:])
		}
		if len(done)+len(todo) > maxAlternatives {
			return nil, record.Errorf(record.ErrUsage, "the braces stand for more than %d paths: use * or [0-9]", maxAlternatives)
		}
	}
	return done, nil
}

// literal returns the one name that a component matches, if it has no wildcard.
func literal(component string) (string, bool) {
	name := make([]byte, 0, len(component))
	for i := 0; i < len(component); i++ {
		if strings.IndexByte("*?[{", component[i]) >= 0 {
			return "", false
		}
		if component[i] == '\\' && i+1 < len(component) {
			i++
		}
		name = append(name, component[i])
	}
	return string(name), true
}

type match struct {
	path  string
	entry entry
}

// glob returns what pattern matches, sorted. A wildcard in the last component
// matches only wanted names, unless the component itself spells an unwanted one.
func glob(ctx context.Context, pattern location, want func(name string) bool) ([]match, error) {
	alternatives, err := expandBraces(pattern.path)
	if err != nil {
		return nil, err
	}
	g := globber{root: pattern, want: want}
	for _, alternative := range alternatives {
		if !doublestar.ValidatePattern(alternative) {
			return nil, nil
		}
		dir := ""
		if strings.HasPrefix(alternative, "/") {
			dir = "/"
		}
		g.dirsOnly = strings.HasSuffix(alternative, "/")
		if err := g.descend(ctx, dir, strings.FieldsFunc(alternative, func(r rune) bool { return r == '/' })); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(g.matches, func(a, b match) int { return comparePaths(a.path, b.path) })
	return slices.CompactFunc(g.matches, func(a, b match) bool { return a.path == b.path }), nil
}

// comparePaths gives the order in which a walk meets two paths.
func comparePaths(a, b string) int {
	for a != b {
		headA, restA, _ := strings.Cut(a, "/")
		headB, restB, _ := strings.Cut(b, "/")
		if order := compareNames(headA, headB); order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return 0
}

type globber struct {
	root     location
	want     func(name string) bool
	dirsOnly bool
	matches  []match
}

// descend matches components against what is under path.
func (g *globber) descend(ctx context.Context, path string, components []string) error {
	if len(components) == 0 {
		e, err := g.root.fs.stat(ctx, path)
		if err == nil {
			g.add(path, e)
		}
		return g.unlessMissing(path, err)
	}
	component, rest := components[0], components[1:]
	if name, ok := literal(component); ok {
		return g.descend(ctx, join(path, name), rest)
	}
	takesAll := len(rest) > 0 || !g.want(component)
	var system dirReader = g.root.fs
	if keyed, ok := system.(prefixer); ok {
		system = keyed.withPrefix(component[:strings.IndexAny(component, globMarks)])
	}
	entries, err := system.readDir(ctx, path, func(name string) bool {
		return (g.want(name) || takesAll && !isStageName(name)) && doublestar.MatchUnvalidated(component, name)
	})
	if err != nil {
		return g.unlessMissing(path, err)
	}
	for _, e := range entries {
		if len(rest) == 0 {
			g.add(join(path, e.name), e)
		} else if e.mode.IsDir() {
			if err := g.descend(ctx, join(path, e.name), rest); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *globber) add(path string, e entry) {
	if e.mode.IsDir() || !g.dirsOnly {
		g.matches = append(g.matches, match{path, e})
	}
}

func (g *globber) unlessMissing(path string, err error) error {
	if isMissing(err) {
		return nil
	}
	return g.root.with(path).fail(err)
}
