package dataset

import (
	"context"
	"iter"
)

// Map returns what f makes of each element.
func Map[T, U any](d Dataset[T], f func(T) (U, error)) Dataset[U] {
	return narrow(d, false, func(_ context.Context, emit func(U) error) func(T) error {
		return func(element T) error {
			made, err := f(element)
			if err != nil {
				return err
			}
			return emit(made)
		}
	})
}

// FlatMap returns the elements of the slices that f makes.
func FlatMap[T, U any](d Dataset[T], f func(T) ([]U, error)) Dataset[U] {
	return narrow(d, true, func(ctx context.Context, emit func(U) error) func(T) error {
		return func(element T) error {
			made, err := f(element)
			if err != nil {
				return err
			}
			return emitAll(ctx, made, emit)
		}
	})
}

// FlatMapSeq is [FlatMap] for iterators, such as strings.FieldsSeq. One may give more than memory holds.
func FlatMapSeq[T, U any](d Dataset[T], f func(T) (iter.Seq[U], error)) Dataset[U] {
	return narrow(d, true, func(ctx context.Context, emit func(U) error) func(T) error {
		var failure error
		yield := func(made U) bool {
			if failure == nil && ctx.Err() != nil {
				failure = context.Cause(ctx)
			} else if failure == nil {
				failure = emit(made)
			}
			return failure == nil
		}
		return func(element T) error {
			made, err := f(element)
			if err != nil || made == nil {
				return err
			}
			made(yield)
			return failure
		}
	})
}

// Filter returns the elements for which keep is true.
func Filter[T any](d Dataset[T], keep func(T) (bool, error)) Dataset[T] {
	return narrow(d, false, func(_ context.Context, emit func(T) error) func(T) error {
		return func(element T) error {
			if kept, err := keep(element); err != nil || !kept {
				return err
			}
			return emit(element)
		}
	})
}

// KeyBy pairs each element with the key that f gives it.
func KeyBy[T, K any](d Dataset[T], f func(T) (K, error)) Dataset[Pair[K, T]] {
	return Map(d, func(element T) (Pair[K, T], error) {
		key, err := f(element)
		return Pair[K, T]{key, element}, err
	})
}

// MapValues replaces each pair's value with what f makes of it.
func MapValues[K, V, W any](d Dataset[Pair[K, V]], f func(V) (W, error)) Dataset[Pair[K, W]] {
	return Map(d, func(p Pair[K, V]) (Pair[K, W], error) {
		value, err := f(p.Value)
		return Pair[K, W]{p.Key, value}, err
	})
}

// Keys returns each pair's key.
func Keys[K, V any](d Dataset[Pair[K, V]]) Dataset[K] {
	return Map(d, func(p Pair[K, V]) (K, error) { return p.Key, nil })
}

// Values returns each pair's value.
func Values[K, V any](d Dataset[Pair[K, V]]) Dataset[V] {
	return Map(d, func(p Pair[K, V]) (V, error) { return p.Value, nil })
}
