package record

import "math/big"

// AddBigInt adds z as an Int if it fits, and otherwise as a Decimal.
func (t *Tree) AddBigInt(z *big.Int) Ref {
	if z.IsInt64() {
		return t.AddInt(Plain, z.Int64())
	}
	return t.EndBytes(Decimal, BigInt, z.Append(t.own, 10), len(t.own))
}
