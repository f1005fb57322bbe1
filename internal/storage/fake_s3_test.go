package storage

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const fakeSecret = "very/secret"

// fakeS3 is one bucket, in memory. Its listings have pages of three.
type fakeS3 struct {
	mu       sync.Mutex
	objects  tree
	uploads  map[string]map[int]string
	started  int
	modified time.Time
	refuse   func(*http.Request) int // a status to answer with, or 0
}

func startFakeS3(t *testing.T, files tree) (*fakeS3, *Store) {
	t.Helper()
	fake := &fakeS3{objects: tree{}, uploads: map[string]map[int]string{}, modified: time.Now()}
	maps.Copy(fake.objects, files)
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": fakeSecret, "AWS_MAX_ATTEMPTS": "1",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	store := New(Options{})
	t.Cleanup(store.Close)
	return fake, store
}

func (f *fakeS3) with(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

// files returns the objects, and a made-up file for each open upload.
func (f *fakeS3) files() (files tree) {
	f.with(func() {
		files = maps.Clone(f.objects)
		for id := range f.uploads {
			files["upload"+stageMark+id] = ""
		}
	})
	return files
}

func etag(content string) string { return fmt.Sprintf(`"%x"`, md5.Sum([]byte(content))) }

func (f *fakeS3) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	reply := httptest.NewRecorder()
	f.with(func() {
		status := 0
		if f.refuse != nil {
			status = f.refuse(r)
		}
		if status == 0 {
			status = f.serve(reply, r, string(body))
		}
		if status != 0 {
			reply.WriteHeader(status)
			fmt.Fprintf(reply, "<Error><Code>Refused</Code><Message>not with %s</Message></Error>", fakeSecret)
		}
	})
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

func (f *fakeS3) serve(w http.ResponseWriter, r *http.Request, body string) (failure int) {
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	query := r.URL.Query()
	content, exists := f.objects[key]
	switch {
	case bucket != "bucket":
		return http.StatusNotFound
	case key == "":
		f.list(w, query)
	case query.Has("uploads"):
		f.started++
		f.uploads[strconv.Itoa(f.started)] = map[int]string{}
		fmt.Fprintf(w, "<R><UploadId>%d</UploadId></R>", f.started)
	case query.Has("uploadId"):
		return f.serveUpload(w, r, key, body)
	case r.Method == http.MethodPut:
		f.objects[key] = body
	case r.Method == http.MethodDelete:
		delete(f.objects, key)
	case !exists:
		return http.StatusNotFound
	default:
		w.Header().Set("ETag", etag(content))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}
	return 0
}

func (f *fakeS3) serveUpload(w http.ResponseWriter, r *http.Request, key, body string) (failure int) {
	id := r.URL.Query().Get("uploadId")
	pieces := f.uploads[id]
	_, exists := f.objects[key]
	switch {
	case pieces == nil:
		return http.StatusNotFound
	case r.Method == http.MethodPut:
		number, _ := strconv.Atoi(r.URL.Query().Get("partNumber"))
		pieces[number] = body
		w.Header().Set("ETag", etag(body))
		return 0
	case r.Method == http.MethodPost && exists && r.Header.Get("If-None-Match") == "*":
		return http.StatusPreconditionFailed
	case r.Method == http.MethodPost:
		f.objects[key] = ""
		for i := range strings.Count(body, "<Part>") {
			f.objects[key] += pieces[i+1]
		}
		fmt.Fprint(w, "<R></R>")
	}
	delete(f.uploads, id)
	return 0
}

func (f *fakeS3) list(w io.Writer, query url.Values) {
	prefix, last, count := query.Get("prefix"), query.Get("continuation-token"), 0
	most, _ := strconv.Atoi(cmp.Or(query.Get("max-keys"), "0"))
	fmt.Fprint(w, "<R>")
	for _, key := range slices.Sorted(maps.Keys(f.objects)) {
		rest, ok := strings.CutPrefix(key, prefix)
		dir, _, grouped := strings.Cut(rest, "/")
		if grouped = grouped && query.Has("delimiter"); grouped {
			key = prefix + dir + "/"
		}
		if !ok || key <= last {
			continue
		}
		if count++; count > min(most, 3) {
			fmt.Fprintf(w, "<IsTruncated>true</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", html.EscapeString(last))
			break
		}
		if last = key; grouped {
			fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", html.EscapeString(key))
		} else {
			fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size><ETag>%s</ETag><LastModified>%s</LastModified></Contents>",
				html.EscapeString(key), len(f.objects[key]), etag(f.objects[key]), f.modified.UTC().Format(time.RFC3339))
		}
	}
	fmt.Fprint(w, "</R>")
}
