package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"
)

const kerberosHelp = "run kinit with a FILE: ticket cache, or set KRB5_CLIENT_KTNAME to a keytab"

// kerberosLogin reads the variables that MIT Kerberos reads. A keytab wins over a ticket cache.
func kerberosLogin() (*client.Client, error) {
	settings, err := loadKerberosConfig()
	if err != nil {
		return nil, fmt.Errorf("the cluster needs Kerberos: reading krb5.conf (KRB5_CONFIG): %w", err)
	}
	var session *client.Client
	if name := os.Getenv("KRB5_CLIENT_KTNAME"); name != "" {
		session, err = loginByKeytab(strings.TrimPrefix(name, "FILE:"), settings)
	} else {
		session, err = loginByCache(cmp.Or(os.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid())), settings)
	}
	if err != nil {
		return nil, fmt.Errorf("the cluster needs Kerberos: %w: %s", err, kerberosHelp)
	}
	return session, nil
}

func loadKerberosConfig() (*config.Config, error) {
	settings, err := config.Load(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if _, skipped := errors.AsType[config.UnsupportedDirective](err); skipped {
		return settings, nil
	}
	return settings, err
}

func loginByKeytab(path string, settings *config.Config) (*client.Client, error) {
	keys, err := loadSecret(path, "keytab", keytab.Load)
	if err != nil {
		return nil, err
	} else if len(keys.Entries) == 0 {
		return nil, fmt.Errorf("keytab %s is empty", path)
	}
	first := keys.Entries[0].Principal
	name, realm, _ := strings.Cut(os.Getenv("HFMT_KERBEROS_PRINCIPAL"), "@")
	name, realm = cmp.Or(name, strings.Join(first.Components, "/")), cmp.Or(realm, first.Realm)
	session := client.NewWithKeytab(name, realm, keys, settings, client.DisablePAFXFAST(true))
	if err := session.Login(); err != nil {
		return nil, fmt.Errorf("logging in as %s@%s: %w", name, realm, err)
	}
	return session, nil
}

func loginByCache(name string, settings *config.Config) (*client.Client, error) {
	if kind, _, typed := strings.Cut(name, ":"); typed && len(kind) > 1 && kind != "FILE" {
		return nil, fmt.Errorf("a %s: ticket cache cannot be read", kind)
	}
	tickets, err := loadSecret(strings.TrimPrefix(name, "FILE:"), "ticket cache", credentials.LoadCCache)
	if err != nil {
		return nil, err
	}
	return client.NewFromCCache(tickets, settings, client.DisablePAFXFAST(true))
}

// loadSecret shields the user from gokrb5's parsers, which panic on a damaged
// ticket cache and quote a damaged keytab's bytes.
func loadSecret[T any](path, kind string, load func(string) (*T, error)) (secret *T, err error) {
	defer func() {
		_, unreadable := errors.AsType[*fs.PathError](err)
		if recover() != nil || err != nil && !unreadable {
			secret, err = nil, fmt.Errorf("%s is not a %s, or is damaged", path, kind)
		}
	}()
	return load(path)
}
