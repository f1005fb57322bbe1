// Package doctest checks the README and the manual: it runs their console
// blocks and compares the output, and follows their links.
package doctest
