// Package layers checks that imports go one way, as docs/architecture.md lays out.
package layers
