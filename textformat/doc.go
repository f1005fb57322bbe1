// Package textformat reads and writes lines as Hadoop's TextInputFormat,
// KeyValueTextInputFormat and TextOutputFormat do, and JSON Lines.
//
//	file       = [BOM] (line terminator)* [line]
//	terminator = LF | CR LF | CR, or else a delimiter of any bytes
//	line       = value | key separator value | JSON value
//
// A UTF-8 byte order mark is dropped only at the start of a file, and offsets
// still count it. Lines are bytes: nothing checks or replaces invalid UTF-8. For
// a compressed file or another character set, wrap the io.Reader or io.Writer.
//
// The split from start to end owns the line at offset p if start < p <= end,
// and the first split also owns the line at 0.
package textformat
