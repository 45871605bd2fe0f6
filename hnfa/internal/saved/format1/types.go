package format1

// These are the structs that format 1 wrote in CBOR, under their Go names unless they have tags.
// They are the format, and must never change.

type header struct {
	Model  string
	Schema struct {
		Names   []string
		Coding  []column
		Loading options
	}
	Report  report
	Network network
	Draws   []network
}

type column struct {
	Centre, Scale, Step float64
	Varies              bool
	Atoms               []atom
}

type atom struct{ Value, Width float64 }

type options struct {
	Separator string   `cbor:"separator"`
	Decimal   string   `cbor:"decimal"`
	Encoding  string   `cbor:"encoding"`
	Header    string   `cbor:"header"`
	Skip      int      `cbor:"skip"`
	Sheet     string   `cbor:"sheet"`
	Missing   []string `cbor:"missing"`
	Columns   []string `cbor:"columns"`
	Drop      []string `cbor:"drop"`
	Labels    []string `cbor:"labels"`
	Log       []string `cbor:"log"`
	Diff      []string `cbor:"diff"`
	LogReturn []string `cbor:"log_return"`
}

type report struct {
	Summary struct {
		Cost, Seconds          float64
		Sweeps, Rows, Gaps     int
		Converged, Interrupted bool
		Shares                 []share
		Explained              []float64
		Stages                 []stage
		Chains                 *chains
		Diagnosis              []string
	}
	History struct {
		Sweeps []int64
		Costs  []float64
		Events []event
	}
	Cells []byte
}

type share struct {
	Layer, Unit      int
	Means, Variances float64
	Drives           []string
}

type stage struct {
	Name       string
	RMSE, NLPD float64
	Chosen     bool
}

type event struct {
	Sweep, Layer, Units int
	Kind                string
}

type chains struct {
	Chains, Draws int
	Traces        []trace
	Verdict       string
}

type trace struct {
	Name                   string
	Draws                  [][]float64
	RHat, BulkESS, TailESS float64
}

type network struct {
	Layers     []layer
	Links      []link
	Summarised bool
}

type layer struct {
	Plan struct {
		Units                            int
		Linear, VarianceNeurons, KeepAll bool
		Bias, Noise                      hierarchy
		Adjust                           float64
	}
	Noise, Adjust tree
}

type link struct {
	From, To int // from 0, the data; biases come from −1
	Part     int // toMeans or toVariances
	Tree     tree
	Weights  [][]weight
	Removed  []removal
}

const toMeans, toVariances = 0, 1

type weight struct{ Mean, Var, Tail float64 }

type removal struct {
	Prior hierarchy
	Sub   precision
}

type tree struct {
	Prior hierarchy
	Group precision
	Sub   []precision
}

type precision struct{ Shape, Rate, InverseRate, Mean, Log, Inverse, Entropy float64 }

type hierarchy struct {
	Role                                         int
	LogWidth, Group, Subgroup, Parameter, Adjust float64
}

var roles = map[int]string{0: "weights", 1: "bias", 2: "offset", 3: "noise"}

type tableHead struct {
	Rows    int      `cbor:"rows"`
	Columns []string `cbor:"columns"`
	Labels  []struct {
		Name     string   `cbor:"name"`
		Position int      `cbor:"position"`
		Values   []string `cbor:"values"`
	} `cbor:"labels"`
	Options options  `cbor:"options"`
	Notes   []string `cbor:"notes"`
	Logged  []string `cbor:"logged"`
}
