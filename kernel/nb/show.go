package nb

import (
	"encoding/gob"
	"fmt"
	"reflect"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
	"github.com/hnfalab/hnfalab/plotting"
)

// Show displays each value under the cell: a figure, a gonum plot, a table, a
// model's diagram, a fit's summary, a matrix, or anything else as fmt prints it.
// An error ends the cell and nil shows nothing, so a call that returns a figure
// and an error can stand directly in the parentheses.
func Show(values ...any) {
	for _, value := range values {
		if err, ok := value.(error); ok {
			Check(err)
		}
	}
	for _, value := range values {
		if value != nil {
			send(Must(display(value)))
		}
	}
}

func display(value any) (magic.Display, error) {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() {
		return magic.Display{}, fmt.Errorf("there is nothing to show: this %T is nil, as when the call that made it failed", value)
	}
	switch v := value.(type) {
	case *plotting.Figure:
		return report.Figure(v)
	case *plot.Plot:
		return report.Figure(&plotting.Figure{Panels: [][]*plot.Plot{{v}}, Alt: "A plot. " + v.Title.Text, Width: 640, Height: 400})
	case *hnfa.Model:
		return report.Figure(Must(plotting.Diagram(v, plotting.Options{})))
	case *hnfa.Fit:
		return report.Fit("", v, false).Display(), nil
	case *dataset.Table:
		if err := v.Validate(); err != nil {
			return magic.Display{}, err
		}
		return report.Table("", v, 10).Display(), nil
	case mat.Matrix:
		value = fmt.Sprintf("%.4g", mat.Formatted(v, mat.Excerpt(6), mat.Squeeze()))
	}
	return magic.Display{Data: magic.Bundle{"text/plain": fmt.Sprint(value)}}, nil
}

func send(d magic.Display) {
	if !gonbui.IsNotebook {
		fmt.Println(d.Data["text/plain"])
		return
	}
	gob.Register(map[string]any{}) // within the metadata
	data := &protocol.DisplayData{Data: map[protocol.MIMEType]any{}, Metadata: d.Metadata}
	for mime, content := range d.Data {
		data.Data[protocol.MIMEType(mime)] = content
	}
	gonbui.SendData(data)
	gonbui.Sync() // or what is still in the pipe when the cell ends is lost
	Check(gonbui.Error())
}
