package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// openBrowser reports whether a browser was started. It does not wait for one.
func openBrowser(address string) bool {
	for _, opener := range browserOpeners() {
		command := exec.Command(opener[0], append(opener[1:], address)...)
		if command.Start() == nil {
			go func() { _ = command.Wait() }()
			return true
		}
	}
	return false
}

func browserOpeners() [][]string {
	var openers [][]string
	// Remote editors set BROWSER to a program that opens the page on the user's own machine.
	for _, program := range filepath.SplitList(os.Getenv("BROWSER")) {
		openers = append(openers, []string{program})
	}
	switch {
	case runtime.GOOS == "darwin":
		return append(openers, []string{"open"})
	case runtime.GOOS == "windows":
		return append(openers, []string{"rundll32", "url.dll,FileProtocolHandler"})
	case os.Getenv("WSL_DISTRO_NAME") != "":
		return append(openers, []string{"wslview"}, []string{"rundll32.exe", "url.dll,FileProtocolHandler"})
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		return append(openers, []string{"xdg-open"})
	}
	return openers // without a display, xdg-open would start a text browser in this terminal
}
