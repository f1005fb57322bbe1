// Package avro reads and writes Avro container files as batches of records.
//
//	file  = "Obj\x01", map of metadata, sync, block*
//	block = long recordCount, long size, records (compressed together), sync
//
// The sync marker is 16 bytes. Schemas are parsed by twmb/avro. Values are
// decoded here, straight into a batch's tree, and get the types that Spark gives them.
package avro
