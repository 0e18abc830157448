package mergekit

import (
	"path"
	"regexp"
	"strings"
)

// reference is a MODEL, whose text is empty where none is given.
type reference struct {
	text string
	line int
}

// reference reads path@revision+lora, or the same as an object.
func (f *file) reference(v *value, what string) reference {
	if v == nil {
		return reference{}
	}
	if v.kind != aMapping {
		return reference{f.modelPath(v, what), v.line}
	}
	f.hasFields(v, what, "model", "lora", "override_architecture")
	if override := v.get("override_architecture"); override != nil {
		f.refuse(override.line, "override_architecture is not supported").
			withCure("remove it: tensors are matched by their roles, whatever the architecture is called")
	}
	ref := reference{f.modelPath(v.get("model"), "model"), v.line}
	if ref.text == "" {
		f.refuse(v.line, "%s names no model", what).withCure("add model: and a path or a name on the Hub")
	}
	if lora := f.modelPath(v.get("lora"), "lora"); lora != "" {
		ref.text += "+" + lora
	}
	return ref
}

func (f *file) modelPath(v *value, what string) string {
	if v == nil || v.kind != aMapping {
		written := strings.TrimSpace(f.text(v, what))
		// A shell's completion adds the slash to one mention of a folder and not to another.
		if trimmed := strings.TrimRight(written, "/"); trimmed != "" {
			return trimmed
		}
		return written
	}
	f.hasFields(v, what, "path", "revision")
	location := strings.TrimSpace(f.text(v.get("path"), "path"))
	if revision := f.text(v.get("revision"), "revision"); revision != "" && location != "" {
		return location + "@" + revision
	}
	return location
}

var (
	hubSnapshot = regexp.MustCompile(`models--(?:[^/]+?--)?([^/]+)/snapshots/[^/]+$`)
	weightsFile = regexp.MustCompile(`\.(safetensors|gguf|bin|json)$`)
	notInAName  = regexp.MustCompile(`[^\p{L}\p{N}._-]+`)
)

// shortName is the last step of a reference, or of its adapter if it has one.
func shortName(ref string) string {
	const longest = 40
	name := strings.ReplaceAll(ref[strings.LastIndexByte(ref, '+')+1:], `\`, "/")
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	name = path.Base(hubSnapshot.ReplaceAllString(name, "$1"))
	name = weightsFile.ReplaceAllString(name[strings.LastIndexByte(name, ':')+1:], "")
	letters := []rune(notInAName.ReplaceAllString(name, "_"))
	if name = strings.Trim(string(letters[:min(len(letters), longest)]), "._-"); name == "" {
		return "model"
	}
	return name
}
