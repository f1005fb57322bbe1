package record

import (
	"errors"
	"strings"
	"testing"
)

func TestParseColumns(t *testing.T) {
	for text, want := range map[string]string{
		"name:string,age:int":                          "name:string,age:int",
		" name STRING , age Integer NOT NULL":          "name:string,age:int",
		"a,b":                                          "a:string,b:string",
		"first name: varchar(20), `a``b,c` LONG":       "`first name`:string,`a``b,c`:bigint",
		"d DECIMAL, e numeric(5), f decimal( 38 , 2 )": "d:decimal(10,0),e:decimal(5,0),f:decimal(38,2)",
		"m map<string, array<struct<x:real, y byte>>>": "m:map<string,array<struct<x:float,y:tinyint>>>",
		`t timestamp comment 'it\'s: a, b', u date`:    "t:timestamp,u:date",
		"größe double precision,\r\nw timestamp_ntz":   "größe:double,w:timestamp_ntz",
	} {
		for _, spelling := range []string{text, want} {
			fields, err := ParseColumns(spelling)
			if err != nil {
				t.Error(err)
			} else if got := StructOf(Row, fields).String(); got != "struct<"+want+">" {
				t.Errorf("%s: got %s, want %s", spelling, got, want)
			}
		}
	}
}

func TestParseColumnsRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "at the end, expected a name",
		"a:int,":                              "at the end, expected a name",
		"a:itn,b:int":                         `before "itn,b:int", expected a type`,
		"a:int,a:int":                         `"a" is used twice`,
		"a:array<int":                         `expected ">"`,
		"a:map<int>":                          `expected ","`,
		"a:decimal(2,3)":                      "no less than its scale",
		"`a int":                              "not closed",
		"a int b int":                         "expected a comma",
		"a:" + strings.Repeat("array<", 5000): "nested too deeply",
	} {
		if _, err := ParseColumns(text); !errors.Is(err, ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %s", text, err, want)
		}
	}
}
