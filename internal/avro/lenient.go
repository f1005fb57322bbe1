package avro

import (
	"encoding/json"

	"github.com/twmb/avro"
)

// parseLeniently accepts what Java's reader accepts in a file's header: any name, a
// default of the wrong type, and a decimal that is not valid. Real files have all three.
func parseLeniently(text string) (*avro.Schema, error) {
	schema, err := avro.Parse(text, avro.WithLaxNames(nil))
	var tree any
	if err == nil || json.Unmarshal([]byte(text), &tree) != nil {
		return schema, err
	}
	dropUnneeded(tree)
	plain, err := json.Marshal(tree)
	if err != nil {
		return nil, err
	}
	return avro.Parse(string(plain), avro.WithLaxNames(nil))
}

func dropUnneeded(tree any) {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			dropUnneeded(item)
		}
	case map[string]any:
		for _, key := range []string{"default", "order", "aliases", "doc"} {
			delete(tree, key)
		}
		precision, _ := tree["precision"].(float64)
		scale, _ := tree["scale"].(float64)
		if tree["logicalType"] == "decimal" && (scale < 0 || precision < max(1, scale)) {
			delete(tree, "logicalType")
		}
		for _, value := range tree {
			dropUnneeded(value)
		}
	}
}
