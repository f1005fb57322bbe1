//go:build !linux

package grow

func preferHugePages([]byte) {}
