package cluster

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/hfmt/hfmt/record"
)

// A frame is an int32 address, a uint32 length and that many bytes. Addresses from 0 up are receivers.
const (
	toReport = -1 // a task's last frame
	toEnd    = -2 // the driver's last frame
)

func writeFrame(w io.Writer, address int, data []byte) error {
	var head [8]byte
	binary.BigEndian.PutUint32(head[:], uint32(address))
	binary.BigEndian.PutUint32(head[4:], uint32(len(data)))
	if _, err := w.Write(head[:]); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}

var errDriverLeft = errors.New("the task was ended before it had all its input")

// readFrame reads the next frame into buf.
func readFrame(r io.Reader, buf []byte) (address int, data []byte, err error) {
	var head [8]byte
	if _, err = io.ReadFull(r, head[:]); err == nil {
		data, err = record.AppendRead(buf[:0], r, int(binary.BigEndian.Uint32(head[4:])))
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errDriverLeft
	}
	return int(int32(binary.BigEndian.Uint32(head[:]))), data, err
}
