package codec

import "encoding/binary"

const adlerStart = 1

// updateAdler extends an Adler-32. It sums 8 bytes at a time in 16-bit lanes,
// which is several times as fast as hash/adler32.
func updateAdler(sum uint32, p []byte) uint32 {
	const (
		modulus = 65521
		step    = 32      // bytes whose weighted sum fits a lane
		run     = 1 << 20 // bytes whose sums fit 64 bits
		lanes   = 0x00ff00ff00ff00ff
		// A product's top lane is the sum of the factor's lanes, each times its weight.
		ones        = 0x0001000100010001
		evenWeights = 0x0008000600040002
	)
	a, b := uint64(sum&0xffff), uint64(sum>>16)
	for len(p) > 0 {
		q := p[:min(len(p), run)]
		p = p[len(q):]
		for ; len(q) >= step; q = q[step:] {
			w0, w1 := binary.LittleEndian.Uint64(q), binary.LittleEndian.Uint64(q[8:])
			w2, w3 := binary.LittleEndian.Uint64(q[16:]), binary.LittleEndian.Uint64(q[24:])
			o0, o1, o2, o3 := w0>>8&lanes, w1>>8&lanes, w2>>8&lanes, w3>>8&lanes
			s0 := w0&lanes + o0
			s1 := s0 + w1&lanes + o1
			s2 := s1 + w2&lanes + o2
			s3 := s2 + w3&lanes + o3
			b += step*a + 8*((s0+s1+s2)*ones>>48) + (s3*evenWeights-(o0+o1+o2+o3)*ones)>>48
			a += s3 * ones >> 48
		}
		for _, c := range q {
			a += uint64(c)
			b += a
		}
		a, b = a%modulus, b%modulus
	}
	return uint32(b<<16 | a)
}
