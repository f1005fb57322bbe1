package writable

// Writable is a caller's own type that matches a Java class. Its methods are on a pointer.
type Writable interface {
	// WritableClass returns the full name of the Java class.
	WritableClass() string
	// WriteFields does what the class's write method does.
	WriteFields(out *Output)
	// ReadFields does what its readFields method does. It must read all of in.
	ReadFields(in *Input)
}

// Marshal appends the bytes that w writes.
func Marshal(dst []byte, w Writable) ([]byte, error) {
	out := Output{buf: dst}
	if w.WriteFields(&out); out.err != nil {
		return dst, out.err
	}
	return out.buf, nil
}

// Unmarshal has w read all of data, which w may keep parts of.
func Unmarshal(data []byte, w Writable) error {
	in := Input{data: data}
	w.ReadFields(&in)
	if in.expectEnd(); in.err != nil {
		return in.fault()
	}
	return nil
}
