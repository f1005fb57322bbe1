// Package writable reads and writes Hadoop's Writables.
package writable
