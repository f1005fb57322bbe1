// Package parquet reads and writes Parquet files as batches of records.
//
//	file      = "PAR1", row group*, footer, uint32 footerLength, "PAR1"
//	row group = one chunk for each leaf of the schema
//	chunk     = [dictionary page], data page*
//	data page = header, repetition levels, definition levels, values
//
// The Thrift structures and the writing of runs are parquet-go's. Pages are framed
// and decoded here, so that they can be compressed on any core, and so that no
// count in a damaged file decides what is allocated.
package parquet
