package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// parsed is a flag's value that a function takes in.
type parsed struct {
	set  func(string) error
	kind string
}

func (p parsed) Set(text string) error { return p.set(text) }
func (p parsed) Type() string          { return p.kind }
func (parsed) String() string          { return "" }

// sizeValue takes bytes, or a number with K, M, G or T, up to most.
func sizeValue[T int | int64](dst *T, most int64) parsed {
	return parsed{kind: "SIZE", set: func(text string) error {
		size, err := parseSize(text)
		if err == nil && size > most {
			err = fmt.Errorf("the most is %d bytes", most)
		}
		*dst = T(size)
		return err
	}}
}

func parseSize(text string) (int64, error) {
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "IB"), "B")
	unit := 1.0
	for i, suffix := range []string{"K", "M", "G", "T"} {
		if rest, found := strings.CutSuffix(number, suffix); found {
			number, unit = rest, float64(int64(1)<<(10*(i+1)))
			break
		}
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if size := n * unit; err == nil && size >= 1 && size < 1<<62 {
		return int64(size), nil
	}
	return 0, errors.New("want a size above 0, such as 4096, 64M or 1G")
}

// countValue takes a whole number from 1 to most.
func countValue(dst *int, most int) parsed {
	return parsed{kind: "N", set: func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > most {
			return fmt.Errorf("want a whole number from 1 to %d", most)
		}
		*dst = n
		return nil
	}}
}

func limitValue(dst **int64) parsed {
	return parsed{kind: "N", set: func(text string) error {
		n, err := strconv.ParseUint(text, 10, 64)
		if err != nil || n > math.MaxInt64 {
			return errors.New("want a whole number, 0 or more")
		}
		*dst = new(int64(n))
		return nil
	}}
}

// separatorValue takes text in which \t, \n, \x01, \001 and the like stand for
// their characters, since those are hard to type. Other backslashes stay.
func separatorValue(dst *string) parsed {
	return parsed{kind: "TEXT", set: func(text string) error {
		if text == "" {
			return errors.New("it cannot be empty")
		}
		if *dst = text; len(text) == 2 && text[0] == '\\' && '0' <= text[1] && text[1] <= '7' {
			text = `\00` + text[1:] // as tr and awk take it
		}
		if unescaped, err := strconv.Unquote(`"` + text + `"`); err == nil && strings.Contains(text, `\`) {
			*dst = unescaped
		}
		return nil
	}}
}

// settingValue takes two texts with = between them, in the given form.
func settingValue(form string, set func(key, value string)) parsed {
	return parsed{kind: form, set: func(text string) error {
		key, value, found := strings.Cut(text, "=")
		if !found {
			return errors.New("want " + form)
		}
		set(key, value)
		return nil
	}}
}
