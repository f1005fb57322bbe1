package storage

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// location is a path within a file system.
type location struct {
	fs     fileSystem
	prefix string // the URL's scheme and authority as they were written; empty for a plain path
	path   string
	remote bool
}

func (l location) String() string { return l.prefix + l.path }

func (l location) with(path string) location {
	l.path = path
	return l
}

func (l location) child(name string) location { return l.with(join(l.path, name)) }

// fail names the location in err, in place of the system call and its own spelling of the path.
func (l location) fail(err error) error {
	if _, located := errors.AsType[*record.Error](err); located || err == nil {
		return err
	}
	switch e := err.(type) { //nolint:errorlint // a wrapper has words of its own to keep
	case *fs.PathError:
		if !strings.HasSuffix(e.Path, ".crc") {
			err = e.Err
		}
	case *os.LinkError:
		err = e.Err
	}
	return record.Locate(l.String(), record.NoOffset, err)
}

// join does not clean, since "link/.." is not where it seems.
func join(dir, name string) string {
	if dir == "" || strings.HasSuffix(dir, "/") {
		return dir + name
	}
	return dir + "/" + name
}

// splitURL cuts a URL up, without decoding it, as Hadoop does. A plain path has no scheme.
func splitURL(name string) (scheme, authority, path string) {
	scheme, rest, _ := strings.Cut(name, ":")
	if !strings.HasPrefix(rest, "/") || len(scheme) < 2 || strings.ContainsFunc(scheme, notInScheme) {
		return "", "", name
	}
	scheme = strings.ToLower(scheme)
	if rest, ok := strings.CutPrefix(rest, "//"); ok {
		authority, _, _ = strings.Cut(rest, "/")
		return scheme, authority, rest[len(authority):]
	}
	if scheme == "file" || scheme == "hdfs" { // Hadoop prints "file:/tmp/x"
		return scheme, "", rest
	}
	return "", "", name
}

func notInScheme(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '+' && r != '-'
}

// IsRemote reports whether name is a URL of anything but a local file.
func IsRemote(name string) bool {
	scheme, _, _ := splitURL(name)
	return scheme != "" && scheme != "file"
}

// LocalPath returns the operating system's path for a name that is not remote.
func LocalPath(name string) string {
	if IsRemote(name) {
		return name
	}
	if at, err := (&Store{}).locate(context.Background(), name); err == nil {
		return at.path
	}
	return name
}

// Redact returns text without the credentials of the URLs in it.
func Redact(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	pieces := strings.Split(text, "://")
	for i, piece := range pieces[1:] {
		hasPorts := !strings.HasSuffix(strings.TrimRight(strings.ToLower(pieces[i]), "an"), "s3")
		if end := credentialsEnd(piece, hasPorts); end > 0 {
			pieces[i+1] = "***" + piece[end:]
		}
	}
	return strings.Join(pieces, "://")
}

// credentialsEnd finds the @ that ends the credentials in what follows "://", or returns -1.
func credentialsEnd(rest string, hasPorts bool) int {
	rest, _, _ = strings.Cut(rest, " ") // the URL may be part of a message
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		return at
	}
	// An AWS secret may hold slashes, so a colon that starts no port starts a secret.
	colon := strings.LastIndexByte(authority, ':')
	if colon < 0 || strings.HasPrefix(authority, "[") {
		return -1
	}
	if port := authority[colon+1:]; hasPorts && strings.Trim(port, "0123456789") == "" {
		return -1
	}
	return strings.IndexByte(rest, '@')
}

func refuseCredentials(name string) error {
	if safe := Redact(name); safe != name {
		return record.Errorf(record.ErrUsage, "%s: a URL must not hold credentials: "+
			"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or HADOOP_USER_NAME", safe)
	}
	return nil
}

// locate finds the file system of a path or URL, and connects to it if need be.
func (s *Store) locate(ctx context.Context, name string) (location, error) {
	if err := refuseCredentials(name); err != nil {
		return location{}, err
	}
	scheme, authority, path := splitURL(name)
	if scheme == "" {
		return location{fs: s.local, path: filepath.ToSlash(name)}, nil
	}
	at := location{fs: s.local, prefix: name[:len(name)-len(path)], path: path}
	if path == "" {
		at.path = "/"
	}
	if scheme == "file" {
		return fileURL(at, authority)
	}
	remote, err := s.connect(ctx, scheme, authority)
	at.fs, at.remote = remote, true
	return at, at.fail(err)
}

func fileURL(at location, host string) (location, error) {
	if host != "" && host != "localhost" {
		return at, record.Errorf(record.ErrUsage, "%s: a file URL has three slashes, as in file:///tmp/data", at)
	}
	if filepath.VolumeName(at.path[1:]) != "" {
		at.prefix, at.path = at.prefix+"/", at.path[1:]
	}
	// Hadoop writes a space as it is, and file managers write %20.
	if decoded, err := url.PathUnescape(at.path); err == nil && decoded != at.path && !exists(at.path) && exists(decoded) {
		at.path = decoded
	}
	return at, nil
}
