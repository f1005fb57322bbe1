package transform

// Flag describes one transform on the command line.
type Flag struct {
	Name string // the Op of its Step
	Arg  string // what its argument is called in help; empty if it takes none
	Help string
}

// The names of the transforms.
const (
	opWhere        = "where"
	opMap          = "map"
	opFlatMap      = "flat-map"
	opKey          = "key"
	opValue        = "value"
	opReduceByKey  = "reduce-by-key"
	opReduce       = "reduce"
	opCountByValue = "count-by-value"
	opDistinct     = "distinct"
	opSortByKey    = "sort-by-key"
	opSortBy       = "sort-by"
	opDesc         = "desc"
)

// Flags lists the transforms. Each use of a flag adds one [Step].
func Flags() []Flag {
	return []Flag{
		{opWhere, "EXPR", "keep the records for which EXPR is true; an EXPR sees key and value"},
		{opMap, "EXPR", "replace each record with EXPR; a list of two makes a pair"},
		{opFlatMap, "EXPR", "replace each record with the elements of the list EXPR"},
		{opKey, "EXPR", "set each record's key to EXPR"},
		{opValue, "EXPR", "set each record's value to EXPR"},
		{opReduceByKey, "OP", "combine the values of each key with OP: sum, min, max or count"},
		{opReduce, "OP", "combine all values into one with OP: sum, min, max or count"},
		{opCountByValue, "", "pair each different value with the number of times it occurs; keys play no part"},
		{opDistinct, "", "keep the first of each different record"},
		{opSortByKey, "", "sort by key, keeping the order of equal keys"},
		{opSortBy, "EXPR", "sort by EXPR, keeping the order of equal ones"},
		{opDesc, "", "make the sort beside it descending"},
	}
}
