package command

import (
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func TestPatchesInTheShellAndTheNotebook(t *testing.T) {
	u := newUser(t)
	picture, rng := image.NewGray(image.Rect(0, 0, 40, 40)), rand.New(rand.NewPCG(1, 1))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(4*(i%40) + rng.IntN(60))
	}
	var encoded strings.Builder
	if png.Encode(&encoded, picture) != nil || os.Mkdir("photos", 0o700) != nil {
		t.Fatal("the photograph cannot be written")
	}
	u.write("photos/wall.png", encoded.String())
	const options = " --patches 200 --side 3 --whiten 0.4"
	u.shell("fit photos" + options + " --model fa --sweeps 20 -o f.hnfa")
	scores := u.shell("score f.hnfa photos --patches 5 --patch-seed 9")
	if len(u.records(scores)) != 6 || !strings.Contains(scores, "wall.png") {
		t.Errorf("the scores of new patches are\n%s", scores)
	}
	u.cellFails("%data t photos", "the folder of photographs is photos/")
	u.cell("%data t photos/" + options + "\n%fit f t --model fa --sweeps 20\n%score s f photos/ --patches 5 --patch-seed 9 -o s.csv")
	if u.read("s.csv") != scores {
		t.Error("the magic and the shell differ")
	}
	if page := u.cell("%simulate fake f --rows 9\n%plot fake --shape 3x3"); page.figures() != 1 {
		t.Error("simulated rows are not drawn")
	}
	u.cellFails("%plot f -o photos/wall.png", "wall.png")
	u.cellFails("%data again t --centre", "this is a table")
	u.shellFails("score f.hnfa photos --side 4", exitFailure, "only --patches and --patch-seed")
}
