package main

import (
	"bytes"
	"context"
	"fmt"
	"go/build"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/internal/testbed"
)

const noticesPreface = `The hfmt program includes the software named below, unchanged, under the terms that
follow each list of names. The source code of each module, such as that under the
Mozilla Public License, comes from 'go mod download MODULE@VERSION'.
`

var licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents)(-\w+)?(\.txt|\.md)?$`)

// module is a module that the program links, on some system.
type module struct {
	root string
	dirs map[string]bool // below root: those of the linked packages, and those above them
}

// writeNotices writes each licence once, under the names of all that it covers.
func writeNotices(ctx context.Context, file string) error {
	modules, err := linkedModules(ctx)
	if err != nil {
		return err
	}
	modules["The Go standard library and runtime"] = module{build.Default.GOROOT, map[string]bool{".": true}}
	var texts []string
	covers := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		licences, err := modules[name].licences()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, file := range slices.Sorted(maps.Keys(licences)) {
			text := licences[file]
			if covers[text] == nil {
				texts = append(texts, text)
			}
			covers[text] = append(covers[text], name+" ("+file+")")
		}
	}
	out, rule := []byte(noticesPreface), strings.Repeat("=", 80)
	for _, text := range texts {
		out = fmt.Appendf(out, "\n%s\n%s\n%[1]s\n\n%[3]s\n", rule, strings.Join(covers[text], "\n"), text)
	}
	return os.WriteFile(file, out, 0o644)
}

// linkedModules returns the modules by "path@version".
func linkedModules(ctx context.Context) (map[string]module, error) {
	const line = "{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
	modules := map[string]module{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, processor := range []string{"amd64", "arm64"} {
			list := exec.CommandContext(ctx, "go", "list", "-deps", "-f", line, "github.com/hfmt/hfmt/cmd/hfmt")
			list.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
			packages, err := testbed.Output(list)
			if err != nil {
				return nil, err
			}
			for text := range strings.Lines(packages) {
				fields := strings.Split(strings.TrimSpace(text), "\t")
				name, root, dir := fields[0], fields[1], fields[2]
				if modules[name].dirs == nil {
					modules[name] = module{root, map[string]bool{".": true}}
				}
				for dir = path.Clean("." + filepath.ToSlash(dir[len(root):])); dir != "."; dir = path.Dir(dir) {
					modules[name].dirs[dir] = true
				}
			}
		}
	}
	return modules, nil
}

// licences returns the text of each licence and notice that applies, by its path in the module.
func (m module) licences() (map[string]string, error) {
	texts := map[string]string{}
	for dir := range m.dirs {
		entries, err := os.ReadDir(filepath.Join(m.root, dir))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(m.root, dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			texts[path.Join(dir, entry.Name())] = string(bytes.Trim(text, "\r\n"))
		}
	}
	if len(texts) == 0 {
		return nil, fmt.Errorf("no licence in %s", m.root)
	}
	return texts, nil
}
