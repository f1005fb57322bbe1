package expression

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// operator is a function of two values, which are both evaluated first.
type operator func(e *Evaluator, a, b record.Value) (record.Value, error)

func (op operator) call(e *Evaluator, arguments []record.Value) (record.Value, error) {
	return op(e, arguments[0], arguments[1])
}

// operatorNamed returns nil for an operator that is left to expr, or that may skip its right side.
func operatorNamed(name string) operator {
	switch name {
	case "==":
		return equality(true)
	case "!=":
		return equality(false)
	case "<":
		return ordering(name, less)
	case "<=":
		return ordering(name, less|same)
	case ">":
		return ordering(name, greater)
	case ">=":
		return ordering(name, greater|same)
	case "+", "-", "*", "/", "%":
		return arithmetic(name[0]).apply
	case "in":
		return within
	case "contains":
		return textTest(name, bytes.Contains)
	case "startsWith":
		return textTest(name, bytes.HasPrefix)
	case "endsWith":
		return textTest(name, bytes.HasSuffix)
	case "matches":
		return matcher()
	default:
		return nil
	}
}

func isText(v record.Value) bool { return v.Kind() == record.String || v.Kind() == record.Bytes }

func isNumber(v record.Value) bool { return v.Kind() >= record.Int && v.Kind() <= record.Decimal }

func isTime(v record.Value) bool { return v.Kind() >= record.Date && v.Kind() <= record.Timestamp }

func hasEntries(v record.Value) bool { return v.Kind() == record.Map || v.Kind() == record.Struct }

// hint returns the way out for the usual causes of a wrong type.
func hint(values ...record.Value) string {
	var text, number bool
	for _, v := range values {
		if v.Kind() == record.Null {
			return "; test for nil first, or give a default with ??"
		}
		if fieldOf(v, valueName).Present() {
			return "; the row's column named value is value.value"
		}
		text, number = text || v.Kind() == record.String, number || isNumber(v)
	}
	if text && number {
		return "; convert one with int(), float() or string(), or give columns their types with --columns"
	}
	return ""
}

func errOperands(name string, values ...record.Value) error {
	var described []string
	for _, v := range values {
		described = append(described, v.Describe())
	}
	return fmt.Errorf("%s cannot take %s%s", name, strings.Join(described, " and "), hint(values...))
}

func textTest(name string, test func(text, part []byte) bool) operator {
	return func(e *Evaluator, a, b record.Value) (record.Value, error) {
		if !isText(a) || !isText(b) {
			return e.null, errOperands(name, a, b)
		}
		return e.boolean(test(a.Bytes(), b.Bytes())), nil
	}
}

// matcher returns the operator matches, which keeps its last pattern compiled.
func matcher() operator {
	var pattern *regexp.Regexp
	return func(e *Evaluator, a, b record.Value) (_ record.Value, err error) {
		if !isText(a) || !isText(b) {
			return e.null, errOperands("matches", a, b)
		}
		if pattern == nil || pattern.String() != string(b.Bytes()) {
			if pattern, err = regexp.Compile(string(b.Bytes())); err != nil {
				return e.null, err
			}
		}
		return e.boolean(pattern.Match(a.Bytes())), nil
	}
}

func within(e *Evaluator, needle, haystack record.Value) (record.Value, error) {
	if hasEntries(haystack) {
		return e.boolean(e.entry(haystack, needle).Present()), nil
	}
	if isText(needle) && isText(haystack) {
		return e.boolean(bytes.Contains(haystack.Bytes(), needle.Bytes())), nil
	}
	if haystack.Kind() != record.List {
		return e.null, errOperands("in", needle, haystack)
	}
	for item := range haystack.Elements() {
		if equal, err := e.equal(needle, item); equal || err != nil {
			return e.yes, err
		}
	}
	return e.no, nil
}

// entry returns the value under a key, which is absent if there is none.
func (e *Evaluator) entry(container, wanted record.Value) record.Value {
	var name []byte
	named := wanted.Kind() == record.String
	if named {
		name = wanted.Bytes()
	}
	for key, value := range container.Entries() {
		if named && key.Kind() == record.String {
			if bytes.Equal(key.Bytes(), name) {
				return value
			}
		} else if equal, err := e.equal(key, wanted); equal && err == nil {
			return value
		}
	}
	return record.Value{}
}

// memberOperator returns a.b or a[b]. An optional member is nil if it is missing, or if a is.
func memberOperator(optional bool) operator {
	return func(e *Evaluator, container, key record.Value) (found record.Value, err error) {
		switch {
		case hasEntries(container):
			found = e.entry(container, key)
		case container.Kind() == record.List && key.Kind() == record.Int:
			found = element(container, key.Int())
		case container.Kind() == record.String && key.Kind() == record.Int:
			found = e.character(container, key.Int())
		case container.Kind() != record.Null:
			return e.null, fmt.Errorf("%s has no %s", container.Describe(), describeMember(key))
		}
		if found.Present() {
			return found, nil
		}
		if !optional {
			err = errMissing(container, key)
		}
		return e.null, err
	}
}

// element counts from the end if i is negative.
func element(list record.Value, i int64) record.Value {
	if i < 0 {
		i += int64(list.Len())
	}
	if i < 0 || i >= int64(list.Len()) {
		return record.Value{}
	}
	item := list.First()
	for range i {
		item = item.Next()
	}
	return item
}

func describeMember(key record.Value) string {
	switch key.Kind() {
	case record.String:
		return fmt.Sprintf("field %.80q", key.Bytes())
	case record.Int:
		return fmt.Sprintf("element %d", key.Int())
	default:
		return "entry for " + key.Describe()
	}
}

func errMissing(container, key record.Value) error {
	const shown, wayOut = 12, "; where it may be missing, use ?. or ??"
	switch container.Kind() {
	case record.Null:
		return fmt.Errorf("null has no %s%s", describeMember(key), wayOut)
	case record.String:
		return fmt.Errorf("%s has no %s%s", container.Describe(), describeMember(key), wayOut)
	case record.List:
		return fmt.Errorf("a list of %d has no %s%s", container.Len(), describeMember(key), wayOut)
	}
	var names []string
	for name := range container.Entries() {
		if len(names) == shown {
			names = append(names, "...")
			break
		}
		if name.Kind() == record.String {
			names = append(names, fmt.Sprintf("%.40q", name.Bytes()))
		}
	}
	if names == nil {
		return fmt.Errorf("there is no %s%s", describeMember(key), wayOut)
	}
	return fmt.Errorf("there is no %s, only %s%s", describeMember(key), strings.Join(names, ", "), wayOut)
}
