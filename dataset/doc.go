// Package dataset is Spark's RDD verbs for one machine: lazy, typed and partitioned, over every format that hfmt has.
//
//	lines := dataset.TextFile("logs/", nil)
//	lengths := dataset.Map(lines, func(line string) (int, error) { return len(line), nil })
//	total, err := lengths.Reduce(ctx, func(a, b int) (int, error) { return a + b, nil })
//
// Sources and steps are functions, and only describe work. Actions are methods: each one
// reads the files afresh, and leaves no goroutine, temporary file or half-written output behind.
//
// # Your functions
//
// They are called from every core at once, and perhaps for elements past those that
// Take or a loop needed. An error ends the action, which returns it with the file and
// the record where there is one; so does a panic, as a [*PanicError]. The values that a
// function is given are its own to keep. Short strings share an allocation of 16 KiB
// with their neighbours, so use strings.Clone to keep a few out of very many.
//
// Elements and their order are the same on every run, whatever the [Options]. For that,
// a function that reduces must be associative and commutative, which adding floats is not quite.
//
// # Types
//
// Steps that need no shuffle take any type. An element that is read, saved, shuffled or cached is made of:
//
//	bool, string, []byte, integers, floats, big.Int, json.Number, time.Time
//	struct{}                  null, or NullWritable
//	pointer                   null, or what it points to
//	slice, array, map         list, tuple, map
//	struct                    row, whose fields are named by their `hfmt:"name"` tags or their own names
//	Pair                      key-value record; a tuple, inside another value
//	Group                     list
//	any                       whichever fits; a key-value record reads as a Pair[any, any]
//	a writable.Writable       the Java class that it names
//
// The tag `hfmt:"-"` leaves a field out, and `hfmt:"name,optional"` lets it be missing or
// null. Conversions are exact, or fail with [record.ErrLossy]. Shuffles and caches hold
// elements in this form: keys are equal if their contents are, and a field that is left out comes back zero.
package dataset
