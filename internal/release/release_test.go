package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func wantIn(t *testing.T, file string, wanted ...string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range wanted {
		if !strings.Contains(string(text), part) {
			t.Errorf("%s lacks %q", filepath.Base(file), part)
		}
	}
	return string(text)
}

func TestNoticesCoverWhatIsLinkedAndNoMore(t *testing.T) {
	file := filepath.Join(t.TempDir(), "notices")
	if err := writeNotices(t.Context(), file); err != nil {
		t.Fatal(err)
	}
	text := wantIn(t, file,
		"The Go standard library and runtime (LICENSE)",
		"github.com/hashicorp/go-uuid@", "Mozilla Public License, version 2.0",
		"github.com/inconshreveable/mousetrap@", // on Windows only
		"(NOTICE.txt)", "(encoding/thrift/LICENSE)")
	for _, unlinked := range []string{"rogpeppe", "go-md2man", "gzhttp/LICENSE"} {
		if strings.Contains(text, "/"+unlinked) || strings.Contains(text, "("+unlinked) {
			t.Errorf("the notices name %s", unlinked)
		}
	}
}

func TestAModuleWithoutALicenceIsRefused(t *testing.T) {
	if _, err := (module{t.TempDir(), map[string]bool{".": true}}).licences(); err == nil {
		t.Error("no error")
	}
}

func TestManPagesKeepTheHelpText(t *testing.T) {
	dir := t.TempDir()
	if err := writeManPages(dir, "v1.2.3", time.Unix(0, 0)); err != nil {
		t.Fatal(err)
	}
	wantIn(t, filepath.Join(dir, "hfmt.1"), "hfmt v1.2.3", "hfmt-convert(1)", ".SH FORMATS", "\n  sequencefile ")
	wantIn(t, filepath.Join(dir, "hfmt-cat.1"), `\\x01`)
}
