package storage

import (
	"bufio"
	"context"
	"net"
	"time"
)

const (
	// defaultTimeout is how long a server may stay silent. It is Hadoop's default too.
	defaultTimeout = time.Minute
	connectTimeout = 20 * time.Second
	// grace is how long a cancelled run may take to tidy up. The next run does the rest.
	grace        = 10 * time.Second
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
)

// dialer makes connections that fail when nothing moves for the given time.
func dialer(timeout time.Duration, buffered bool) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: min(timeout, connectTimeout)}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		timed := timedConn{Conn: conn, timeout: timeout}
		if buffered {
			return bufferedConn{Conn: timed, reader: bufio.NewReaderSize(timed, 64<<10)}, nil
		}
		return timed, nil
	}
}

type timedConn struct {
	net.Conn
	timeout time.Duration
}

func (c timedConn) Read(p []byte) (int, error)  { return c.move(c.Conn.Read, p) }
func (c timedConn) Write(p []byte) (int, error) { return c.move(c.Conn.Write, p) }

func (c timedConn) move(transfer func([]byte) (int, error), p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout)) // fails only when the transfer will
	n, err := transfer(p)
	if err != nil {
		_ = c.Close() // or a late reply would be taken for the next one
	}
	return n, err
}

type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// retry repeats f, with growing pauses, while its error is worth it and patience lasts.
func retry(ctx context.Context, patience time.Duration, worth func(error) bool, f func() error) error {
	err := f()
	start := time.Now()
	for pause := firstPause; err != nil && ctx.Err() == nil && worth(err) && time.Since(start) < patience; pause = min(2*pause, longestPause) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
		err = f()
	}
	return err
}

// await runs a call that takes no context. If ctx ends first, the call is left to time out alone.
func await[T any](ctx context.Context, call func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	if ctx.Err() == nil {
		go func() {
			value, err := call()
			done <- result{value, err}
		}()
	}
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var zero T
		return zero, context.Cause(ctx)
	}
}

// withGrace returns a context that ends a few seconds after ctx does.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	late, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return late, func() { stop(); cancel() }
}
