package storage

import (
	"cmp"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2/hadoopconf"

	"github.com/hfmt/hfmt/record"
)

const defaultNameNodePort = "8020"

// hadoopConfig is core-site.xml and hdfs-site.xml, with ${...} expanded.
type hadoopConfig hadoopconf.HadoopConf

func loadHadoopConfig() (hadoopConfig, error) {
	dirs := []string{"/etc/hadoop/conf"}
	if dir := os.Getenv("HADOOP_CONF_DIR"); dir != "" {
		dirs = []string{dir}
	} else if home := os.Getenv("HADOOP_HOME"); home != "" {
		dirs = append([]string{filepath.Join(home, "etc", "hadoop"), filepath.Join(home, "conf")}, dirs...)
	}
	for _, dir := range dirs {
		raw, err := hadoopconf.Load(dir)
		if err != nil {
			return nil, fmt.Errorf("reading Hadoop's configuration: %w", err)
		} else if raw != nil {
			return expandConfig(raw), nil
		}
	}
	return hadoopConfig{}, nil
}

func expandConfig(raw map[string]string) hadoopConfig {
	const maxExpansions = 20 // as in Hadoop
	trimmed, config := hadoopConfig{}, hadoopConfig{}
	for key, value := range raw {
		trimmed[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	for key, value := range trimmed {
		for range maxExpansions {
			before, rest, _ := strings.Cut(value, "${")
			name, after, closed := strings.Cut(rest, "}")
			replacement, known := trimmed[name]
			if variable, ok := strings.CutPrefix(name, "env."); ok {
				variable, fallback, _ := strings.Cut(variable, ":-")
				replacement = cmp.Or(os.Getenv(variable), fallback)
				known = replacement != ""
			}
			if !closed || !known {
				break
			}
			value = before + replacement + after
		}
		config[key] = value
	}
	return config
}

// nameNodes resolves a URL's authority, which may be empty or an HA nameservice.
func (c hadoopConfig) nameNodes(authority string) ([]string, error) {
	if authority == "" {
		var scheme string
		scheme, authority, _ = splitURL(cmp.Or(c["fs.defaultFS"], c["fs.default.name"]))
		if scheme != "hdfs" || authority == "" {
			return nil, record.Errorf(record.ErrUsage, "no NameNode is known: write hdfs://HOST:PORT/path, "+
				"or set HADOOP_CONF_DIR to a configuration whose fs.defaultFS is an hdfs:// URL")
		}
	}
	service := strings.TrimSuffix(authority, ":"+defaultNameNodePort)
	var addresses []string
	for id := range strings.FieldsFuncSeq(c["dfs.ha.namenodes."+service], func(r rune) bool { return r == ',' || r <= ' ' }) {
		key := "dfs.namenode.rpc-address." + service + "." + id
		if c[key] == "" {
			return nil, fmt.Errorf("the Hadoop configuration names NameNode %s of %s, but has no %s", id, service, key)
		}
		addresses = append(addresses, withPort(c[key]))
	}
	if addresses == nil {
		addresses = []string{withPort(cmp.Or(c["dfs.namenode.rpc-address."+authority], authority))}
	}
	return addresses, nil
}

func withPort(address string) string {
	if _, _, err := net.SplitHostPort(address); err == nil {
		return address
	}
	return net.JoinHostPort(strings.Trim(address, "[]"), defaultNameNodePort)
}

// number reads a positive setting, perhaps with a suffix as in "128m".
func (c hadoopConfig) number(key string, fallback int64) int64 {
	text, shift := strings.ToLower(c[key]), 0
	if digits := strings.TrimRight(text, "kmgt"); len(digits) == len(text)-1 {
		text, shift = digits, 10*(1+strings.IndexByte("kmgt", text[len(digits)]))
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n<<shift > 0 {
		return n << shift
	}
	return fallback
}

func (c hadoopConfig) timeout(key string) time.Duration {
	return time.Duration(c.number(key, defaultTimeout.Milliseconds())) * time.Millisecond
}

// umask reads "022" or "u=rwx,g=rx,o=".
func (c hadoopConfig) umask() fs.FileMode {
	text := cmp.Or(c["fs.permissions.umask-mode"], "022")
	if mask, err := strconv.ParseUint(text, 8, 9); err == nil {
		return fs.FileMode(mask)
	}
	mask := fs.FileMode(0o077)
	for clause := range strings.SplitSeq(text, ",") {
		who, allowed, _ := strings.Cut(clause, "=")
		for bit := range 9 {
			if strings.ContainsAny(who, "a"+"ogu"[bit/3:][:1]) && strings.Contains(allowed, "xwr"[bit%3:][:1]) {
				mask &^= 1 << bit
			}
		}
	}
	return mask
}

func hadoopUser() (string, error) {
	if name := os.Getenv("HADOOP_USER_NAME"); name != "" {
		return name, nil
	}
	account, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("set HADOOP_USER_NAME, since this user has no name: %w", err)
	}
	return account.Username[strings.LastIndexByte(account.Username, '\\')+1:], nil
}
