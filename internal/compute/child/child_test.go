package child_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/backends"
	"tensormorph/internal/compute/child"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/fault"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// roleVariable makes this program a child, or a parent of one.
const roleVariable = "TMORPH_TEST_ROLE"

// The handles that make moody.Free misbehave.
const (
	full accelerator.Handle = iota + 1000
	noKernel
	crash
	panics
	hang
)

// moody is the CPU, but for Free. It prints as drivers do.
type moody struct{ accelerator.Backend }

func (m moody) Free(block accelerator.Handle) error {
	fmt.Println("a driver's chatter")
	switch block {
	case full:
		return fmt.Errorf("8 GiB: %w", accelerator.ErrFull)
	case noKernel:
		return accelerator.ErrNoKernel
	case crash:
		fmt.Fprintln(os.Stderr, strings.Repeat("long ago\n", 500)+"the device is \x1b[2Jlost")
		os.Exit(7)
	case panics:
		panic("out of range")
	case hang:
		time.Sleep(time.Hour)
	}
	return m.Backend.Free(block)
}

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		m.Run()
	case "absent":
		_ = child.Serve(func() (accelerator.Backend, error) { return nil, fault.New("x", "no GPU").WithCure("buy one") })
	case "parent":
		hangAsParent()
	default:
		_ = child.Serve(func() (accelerator.Backend, error) { return moody{backends.OnCPU()}, nil })
	}
}

func as(role string) *exec.Cmd {
	command := exec.Command(os.Args[0])
	command.Env = append(os.Environ(), roleVariable+"="+role, "GORACE=atexit_sleep_ms=0")
	return command
}

func hangAsParent() {
	client, err := child.Start(context.Background(), as("child"), time.Hour)
	if err != nil {
		panic(err)
	}
	time.AfterFunc(50*time.Millisecond, func() { fmt.Println(client.ProcessID()) })
	_ = client.Free(hang)
}

func started(ctx context.Context, t *testing.T, shared int) *child.Client {
	client, err := child.StartSharing(ctx, as("child"), time.Minute, shared)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// everything uses each operation, on views of blocks with gaps between their rows.
func everything(t *testing.T, backend accelerator.Backend) (results []any) {
	const rows, cols = 140, 300
	var views [2]accelerator.View
	for i, dtype := range []tensor.DType{tensor.BF16, tensor.F32} {
		size := dtype.Bits() / 8
		block := compute.Block{DType: dtype, Data: make([]byte, rows*cols*size), Rows: rows, Cols: cols, Pitch: cols * size}
		vector.Encode(dtype, block.Data, testkit.Normal(uint64(i+1), rows*cols))
		handle, err := backend.Upload(block.Cut(1, 3, 135, 280))
		testkit.Check(t, err)
		views[i] = accelerator.View{Block: handle, Row: 2 + i, Col: 8, Rows: 130, Cols: 260}
	}
	a, b := views[0], views[1]
	tiles := compute.BlockStats{Tiles: make([]stats.Summary, 6), RowSquares: make([]float64, 130), ColSquares: make([]float64, 260)}
	merged := compute.BlockStats{Tiles: make([]stats.Summary, 2), ColSquares: make([]float64, 260)}
	pairs, level := make([]stats.Pair, 6), compute.LevelIn(make([]float32, compute.LevelWords*33*9))
	byRow, byColumn := compute.MatrixOf(testkit.Normal(3, 140*140), 140, 140), compute.MatrixOf(testkit.Normal(4, 140*140), 140, 140)
	left, right := accelerator.Operand{View: a}, accelerator.Operand{View: b, Transposed: true}
	right.Rows = 20
	testkit.Check(t, errors.Join(
		backend.Summarise(a, 0, tiles), backend.Summarise(b, 1, merged), backend.Compare(a, b, pairs), backend.Coarsen(a, 2, 5, level),
		backend.MultiplyAdd(byRow.Cut(1, 2, 130, 20), left, right), backend.MultiplyAdd(byColumn.T().Cut(1, 2, 130, 20), left, right),
	))
	results = []any{backend.Describe(), tiles, merged, pairs, level, byRow, byColumn}
	for _, rounding := range []accelerator.Rounding{
		{Code: quantise.MXFP4, Group: 32, Down: true},
		{Code: quantise.Affine(3), Grid: quantise.Grid{Step: 0.25, Offset: -1, Threshold: float32(math.Inf(1))}},
	} {
		loss, err := backend.Round(b, rounding)
		testkit.Check(t, err)
		results = append(results, loss)
	}
	testkit.Check(t, backend.Free(a.Block))
	return results
}

func TestResultsAreThoseOfTheBackendItself(t *testing.T) {
	want := everything(t, backends.OnCPU())
	for name, shared := range map[string]int{"shared memory": 1 << 20, "pipes": 0, "both": 4096} {
		for i, got := range everything(t, started(t.Context(), t, shared)) {
			if !reflect.DeepEqual(got, want[i]) {
				t.Errorf("through %s, result %d, a %T, differs", name, i, got)
			}
		}
	}
}

func TestRefusalsLeaveTheBackendUsable(t *testing.T) {
	client := started(t.Context(), t, 4096)
	if err := client.Free(full); !errors.Is(err, accelerator.ErrFull) || errors.Is(err, accelerator.ErrNoKernel) || !strings.HasPrefix(err.Error(), "8 GiB") {
		t.Errorf("got %v, want ErrFull", err)
	}
	for _, err := range []error{client.Free(noKernel), client.Copy(1, 2)} {
		if !errors.Is(err, accelerator.ErrNoKernel) {
			t.Errorf("got %v, want ErrNoKernel", err)
		}
	}
	testkit.Check(t, client.Free(1))
}

func TestAbsenceKeepsItsCure(t *testing.T) {
	_, err := child.Start(t.Context(), as("absent"), time.Minute)
	testkit.WantError(t, err, "no GPU; buy one")
	_, err = child.Start(t.Context(), exec.Command(os.Args[0]+".absent"), time.Minute)
	testkit.WantPhrases(t, err, "cannot be started")
}

func TestCrashQuotesTheLastWords(t *testing.T) {
	client := started(t.Context(), t, 4096)
	for _, err := range []error{client.Free(crash), client.Free(1)} {
		testkit.WantPhrases(t, err, "exit status 7", `the device is \x1b[2Jlost`)
		if len(err.Error()) > 200 {
			t.Errorf("it quotes too much: %v", err)
		}
	}
	testkit.WantPhrases(t, started(t.Context(), t, 4096).Free(panics), "chatter | panic: out of range")
}

func TestCloseAndCancellingEndAHungCall(t *testing.T) {
	client := started(t.Context(), t, 4096)
	time.AfterFunc(20*time.Millisecond, func() { _ = client.Close() })
	testkit.WantPhrases(t, client.Free(hang), "closed")

	ctx, cancel := context.WithCancelCause(t.Context())
	client = started(ctx, t, 4096)
	time.AfterFunc(20*time.Millisecond, func() { cancel(errors.New("a signal")) })
	if err := client.Free(hang); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

// Children in other languages depend on these, so a change needs a new child.Version and new docs.
func TestRecordsLieAsDocumented(t *testing.T) {
	for record, want := range map[any]string{
		stats.Summary{}:    "216: Finite NaN Inf Zero Min Max Sum SumAbs SumSquares SumFourths Top Counts",
		stats.Pair{}:       "120: Finite NonFinite NewNonFinite Changed Identical Collapsed SumAA SumBB SumAB SumAD SumD SumAbsD SumDD SumDDDD MaxAbsD",
		accelerator.Loss{}: "48: Finite Zeros Clipped Squares ErrorSquares LargestError",

		child.RoundingRecord{}: "48: Group Down Rule Levels Lowest Highest Spacing SmallestNormal Largest Step Offset Threshold",
	} {
		kind := reflect.TypeOf(record)
		if got := fmt.Sprintf("%d:%s", kind.Size(), fieldsOf(kind)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if size := binary.Size(child.RoundingRecord{}); size != 48 {
		t.Errorf("a rounding is encoded in %d bytes", size)
	}
}

func fieldsOf(record reflect.Type) (names string) {
	for field := range record.Fields() {
		if field.Type.Kind() == reflect.Struct {
			names += fieldsOf(field.Type)
		} else {
			names += " " + field.Name
		}
	}
	return names
}
