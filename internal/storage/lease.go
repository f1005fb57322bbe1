package storage

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// A remote stage has no lock that dies with its process. It has a lease: an empty
// file, named for its machine and process, that is touched now and then.
const (
	leaseRenewal = time.Minute
	leaseTerm    = time.Hour // long enough for a paused process or a wrong clock
)

// leasePrefix starts the leases of the processes whose IDs mean something to this one.
func leasePrefix() string {
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	space, _ := os.Readlink("/proc/self/ns/pid")
	sum := sha256.Sum256([]byte(host + string(boot) + space))
	return fmt.Sprintf("%s-%x-", lockName, sum[:8])
}

// takeLease calls touch now, and again until release.
func takeLease(ctx context.Context, home string, touch func(ctx context.Context, lease string) error) (release func(), err error) {
	lease := join(home, leasePrefix()+strconv.Itoa(os.Getpid()))
	if err := touch(ctx, lease); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(leaseRenewal):
				_ = touch(ctx, lease) // there are many more chances
			}
		}
	}()
	return func() { cancel(); <-stopped }, nil
}

func readLeases(ctx context.Context, system dirReader, home string) ([]entry, error) {
	return system.readDir(ctx, home, func(name string) bool { return strings.HasPrefix(name, lockName+"-") })
}

func hasLapsed(lease entry) bool {
	if id, local := strings.CutPrefix(lease.name, leasePrefix()); local {
		if pid, err := strconv.Atoi(id); err == nil && pid > 0 && !isRunning(pid) {
			return true
		}
	}
	return time.Since(lease.modified) > leaseTerm
}
