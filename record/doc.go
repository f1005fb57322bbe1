// Package record is the value model that every hfmt format reads into and writes from.
//
// Records travel in a [Batch]. A batch starts as stored bytes, and work that
// needs no meaning, such as counting or recompressing, stops there. Decoding
// adds [Rows]: flat nodes in a [Tree], which refer to the batch's bytes and are
// read through [Value]. A batch is reused, so nothing is allocated for each record.
package record
