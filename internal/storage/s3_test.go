package storage

import (
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hfmt/hfmt/internal/testkit"
)

func TestS3FileOfSeveralPieces(t *testing.T) {
	fake, s := startFakeS3(t, nil)
	data := string(testkit.Noise(firstPieceSize + 12345))
	must(t, save(t.Context(), s, "s3://bucket/big", OutputOptions{}, tree{"": data}))
	files, err := s.List(t.Context(), "s3a://bucket/big", ListOptions{})
	must(t, err)
	if got, err := readFile(t.Context(), s, files[0]); got != data || len(fake.files()) != 1 {
		t.Errorf("read %d bytes, %v, among %d files", len(got), err, len(fake.files()))
	}
}

func TestS3OddKeys(t *testing.T) {
	_, s := startFakeS3(t, tree{"d": "", "d/": "", "d/a//b": "1", "d/e": "", "d/e/f": "2", "d/e_$folder$": "", "d/g": "3", "d/g/h": "4"})
	files, err := s.List(t.Context(), "s3://bucket/d", ListOptions{})
	must(t, err)
	got := tree{}
	for _, f := range files {
		got[f.Relative()], err = readFile(t.Context(), s, f)
		must(t, err)
	}
	wantTree(t, got, tree{"a//b": "1", "e/f": "2", "g": "3", "g/h": "4"})
}

// A server that stops answering is also what a killed run looks like to the bucket.
func TestS3StopsAtEveryRequest(t *testing.T) {
	for _, c := range commits {
		for allowed, reached := 0, true; reached; allowed++ {
			fake, s := startFakeS3(t, c.before)
			requests := 0
			fake.with(func() {
				fake.refuse = func(*http.Request) int {
					if requests++; requests > allowed {
						return http.StatusInternalServerError
					}
					return 0
				}
			})
			err := save(t.Context(), s, "s3://bucket/out", overwrite, c.write)
			got := visible(fake.files())
			_, marked := got["out/_SUCCESS"]
			_, single := c.write[""]
			if _, wasJob := c.before["out/_SUCCESS"]; err == nil {
				wantTree(t, got, c.after)
			} else if marked || single && !wasJob { // a directory that has lost its marker does not look finished
				wantTree(t, got, c.before)
			}
			fake.with(func() { reached, fake.refuse, fake.modified = requests > allowed, nil, time.Now().Add(-2*leaseTerm) })
			must(t, save(t.Context(), s, "s3://bucket/out", OutputOptions{Overwrite: err == nil || len(c.before) > 0}, c.write))
			// An upload that was never noted has no data yet, and cannot be found.
			fake.with(func() {
				maps.DeleteFunc(fake.uploads, func(_ string, pieces map[int]string) bool { return len(pieces) == 0 })
			})
			wantTree(t, fake.files(), c.after)
		}
	}
}

func TestS3AFailedUploadIsAborted(t *testing.T) {
	fake, s := startFakeS3(t, oldJob)
	fake.refuse = func(r *http.Request) int {
		if r.URL.Query().Has("partNumber") && strings.HasSuffix(r.URL.Path, "1") {
			return http.StatusInternalServerError
		}
		return 0
	}
	wantError(t, save(t.Context(), s, "s3://bucket/out", overwrite, newParts), "S3 answered Refused")
	wantTree(t, fake.files(), oldJob)
}

func TestS3AFailedFirstCommitIsTakenBack(t *testing.T) {
	fake, s := startFakeS3(t, nil)
	fake.refuse = func(r *http.Request) int {
		if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, successName) {
			fake.objects["out/"+successName] = "" // stored, but the reply is lost
			return http.StatusInternalServerError
		}
		return 0
	}
	wantError(t, save(t.Context(), s, "s3://bucket/out", OutputOptions{}, newParts), "S3 answered Refused")
	wantTree(t, fake.files(), nil)
}

func TestS3PolicyThatAllowsOnlyTheDestination(t *testing.T) {
	fake, s := startFakeS3(t, oldJob)
	fake.refuse = func(r *http.Request) int {
		if strings.HasPrefix(r.URL.Path, "/bucket/out/") || strings.HasPrefix(r.URL.Query().Get("prefix"), "out/") {
			return 0
		}
		return http.StatusForbidden
	}
	must(t, save(t.Context(), s, "s3://bucket/fresh/../out", overwrite, newParts))
	wantTree(t, fake.files(), newJob)
	fake.with(func() { clear(fake.objects) })
	must(t, save(t.Context(), s, "s3://bucket/out", OutputOptions{}, newParts))
	wantTree(t, fake.files(), newJob)
}

func TestS3ErrorsAreClearAndHoldNoSecret(t *testing.T) {
	fake, s := startFakeS3(t, nil)
	_, err := s.List(t.Context(), "s3://other/x", ListOptions{})
	wantError(t, err, `s3://other/x: there is no bucket "other"`)
	fake.with(func() { fake.refuse = func(*http.Request) int { return http.StatusForbidden } })
	_, err = s.List(t.Context(), "s3://bucket/x", ListOptions{})
	if !errors.Is(err, fs.ErrPermission) || strings.Contains(err.Error(), fakeSecret) {
		t.Errorf("got %v", err)
	}

	t.Setenv("AWS_ACCESS_KEY_ID", "")
	_, err = New(Options{}).List(t.Context(), "s3://bucket/x", ListOptions{})
	wantError(t, err, "no AWS credentials")

	profile := filepath.Join(t.TempDir(), "config")
	must(t, os.WriteFile(profile, []byte("[default]\ncredential_process = echo hush\n"), 0o600))
	t.Setenv("AWS_CONFIG_FILE", profile)
	_, err = New(Options{}).List(t.Context(), "s3://bucket/x", ListOptions{})
	if wantError(t, err, "credential_process failed"); strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
}

func TestS3WithoutSigning(t *testing.T) {
	fake, s := startFakeS3(t, tree{"a": "public"})
	t.Setenv("AWS_NO_SIGN_REQUEST", "YES")
	fake.refuse = func(r *http.Request) int { return min(len(r.Header.Get("Authorization")), 1) * http.StatusForbidden }
	if got := names(t, place{store: s, root: "s3://bucket/"}, "@", ListOptions{}); got != "a" {
		t.Errorf("got %q", got)
	}
}
