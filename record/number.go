package record

import "math/big"

// AddBigInt adds z as an Int if it fits, and otherwise as a Decimal.
func (t *Tree) AddBigInt(z *big.Int) Ref {
	if z.IsInt64() {
		return t.AddInt(Plain, z.Int64())
	}
	return t.EndBytes(Decimal, BigInt, z.Append(t.own, 10), len(t.own))
}

// maxScale bounds exact arithmetic, where one tiny number makes every later sum long.
// It leaves room for every digit of any float.
const maxScale = 1100

// ToScaled sets z to a finite number's digits, and returns how many of them come after
// the point: at least atLeast, and no fewer than the number was written with.
func (v Value) ToScaled(z *big.Int, atLeast int) (scale int, err error) {
	if scale, err = v.DecimalScale(); err != nil {
		return 0, err
	}
	if scale = max(scale, atLeast); scale > maxScale {
		return 0, Errorf(ErrLimit, "%s has more than %d digits after the point", v.Describe(), maxScale)
	}
	return scale, v.ToUnscaled(z, 0, scale)
}

// AddScaled adds unscaled times 10^-scale: an integer if scale is 0, and otherwise a Decimal.
func (t *Tree) AddScaled(unscaled *big.Int, scale int) Ref {
	if scale == 0 {
		return t.AddBigInt(unscaled)
	}
	return t.EndBytes(Decimal, Plain, AppendDecimal(t.own, unscaled, scale), len(t.own))
}
