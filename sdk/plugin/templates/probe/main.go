// A Tensormorph plugin that makes a run of a log such as sample.txt. This is the only file to edit.
//
//	tmorph plugin check my-plugin.wasm sample.txt
//	tmorph validate probe:my-plugin:sample.txt
package main

import (
	"fmt"
	"strconv"
	"strings"

	"tensormorph/sdk/plugin/kit"
)

func init() {
	kit.Register(
		kit.Plugin{Name: "my-plugin", Version: "0.1.0", About: "Reads a log whose lines are STEP MODULE VALUE VALUE …"},
		kit.Probe{Line: readLine, End: end}, // for a source that is not text, set Feed in place of Line
	)
}

// step is the one that is being read. Each source has its own instance of the plugin, so a global is safe.
var step int64

// readLine returns an error if the source is at fault. The steps before it are kept.
func readLine(run *kit.Run, line string) error {
	words := strings.Fields(line)
	if len(words) == 0 || strings.HasPrefix(words[0], "#") {
		return nil
	}
	number, err := strconv.ParseInt(words[0], 10, 32)
	if err != nil || number < 0 || len(words) < 3 {
		return fmt.Errorf("%.40q is not STEP MODULE VALUE VALUE …", line)
	}
	if number != step {
		run.EndStep(step)
		step = number
	}
	values := make([]float32, len(words)-2)
	for i, word := range words[2:] {
		value, err := strconv.ParseFloat(word, 32) // which takes nan and inf too
		if err != nil {
			return fmt.Errorf("%.40q is no number", word)
		}
		values[i] = float32(value)
	}
	run.Values(kit.Capture{Module: words[1], Shape: []int64{int64(len(values))}}, values)
	return nil
}

func end(run *kit.Run) error {
	run.EndStep(step)
	return nil
}

// main runs only in a native build.
func main() { kit.Main() }
