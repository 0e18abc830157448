package tql

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	signToken
	literalToken
	brokenToken // text that cannot be read, which is the last token but for the end
)

type token struct {
	kind    tokenKind
	span    Span
	text    string // as written
	value   Value  // of a literal
	problem *Error // of a broken token
}

// signs lists the longer before those that they begin with.
var signs = strings.Fields("** // == != <= >= ... .. + - * / % @ < > ( ) [ ] , . : |")

// foreignSigns are what other languages have taught people, with what TQL has instead.
var foreignSigns = []struct{ sign, instead string }{
	{"===", "=="}, {"!==", "!="}, {"<>", "!="}, {"=>", ">="}, {"=<", "<="}, {"=~", "like"}, {"&&", "and"}, {"||", "or"},
	{"=", "=="}, {"&", "and"}, {"!", "not"}, {"~", "not"}, {"^", "**"}, {"{", "["}, {";", "|"},
	{"≤", "<="}, {"≥", ">="}, {"≠", "!="}, {"−", "-"}, {"–", "-"}, {"×", "*"}, {"÷", "/"}, {"…", ".."},
}

var multiples = map[string]int64{
	"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "G": 1e9, "T": 1e12,
	"kB": 1e3, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12,
	"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40,
}

var (
	spacePattern  = regexp.MustCompile(`^([\s\p{Z}\x{FEFF}]|#[^\n]*)+`)
	wordPattern   = regexp.MustCompile(`^[\pL_][\pL\d_]*`)
	numberPattern = regexp.MustCompile(`^((?:\d+(?:_\d+)*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)([\pL\d_]*)`)
)

// lex never fails, so that completion can work on a query that is half written.
func lex(text string) []token {
	var tokens []token
	for at := len(spacePattern.FindString(text)); at < len(text); at += len(spacePattern.FindString(text[at:])) {
		next := lexOne(text[at:])
		next.span = Span{at, at + len(next.text)}
		tokens, at = append(tokens, next), next.span.To
		if next.kind == brokenToken {
			next.problem.Span = next.span
			break
		}
	}
	end := 0
	if len(tokens) > 0 {
		end = tokens[len(tokens)-1].span.To
	}
	return append(tokens, token{kind: endToken, span: Span{end, end}})
}

func lexOne(rest string) token {
	if word := wordPattern.FindString(rest); word != "" {
		return token{kind: wordToken, text: word}
	}
	if parts := numberPattern.FindStringSubmatch(rest); parts != nil {
		return lexNumber(parts[1], parts[2])
	}
	if rest[0] == '"' || rest[0] == '\'' {
		return lexText(rest)
	}
	var sign string
	if place := slices.IndexFunc(signs, func(sign string) bool { return strings.HasPrefix(rest, sign) }); place >= 0 {
		sign = signs[place]
	}
	for _, foreign := range foreignSigns {
		if len(foreign.sign) > len(sign) && strings.HasPrefix(rest, foreign.sign) {
			return broken(foreign.sign, "TQL has no "+foreign.sign, "write "+foreign.instead)
		}
	}
	if sign != "" {
		return token{kind: signToken, text: sign}
	}
	first, size := utf8.DecodeRuneInString(rest)
	if first == '`' || unicode.Is(unicode.Quotation_Mark, first) {
		return broken(rest[:size], rest[:size]+" is not a quote that TQL reads", `write a straight " or '`)
	}
	return broken(rest[:size], strconv.QuoteRune(first)+" means nothing here", "remove it, or put it in quotes")
}

func broken(text, cause, cure string) token {
	return token{kind: brokenToken, text: text, problem: &Error{Cause: cause, Cure: cure}}
}

func lexNumber(digits, suffix string) token {
	written := digits + suffix
	multiple, known := multiples[suffix]
	if !known {
		return broken(written, brief(suffix)+" is not a size", "use K, M, B or T for counts, and KiB, MiB or GiB for bytes")
	}
	digits = strings.ReplaceAll(digits, "_", "")
	rounded, err := strconv.ParseFloat(digits, 64)
	value := computed(rounded * float64(multiple))
	if err != nil || value.kind == nullKind {
		return broken(written, "this number is too large", "keep it under 1e308")
	}
	// A fraction is multiplied exactly, so that 1.1K is 1100.
	if rounded != 0 {
		if exact, ok := new(big.Rat).SetString(digits); ok && exact.Mul(exact, big.NewRat(multiple, 1)).IsInt() {
			value = integerValue(exact.Num())
		}
	}
	return token{kind: literalToken, text: written, value: value}
}

func lexText(rest string) token {
	quote := rest[0]
	var content strings.Builder
	for tail := rest[1:]; tail != "" && tail[0] != '\n'; {
		if tail[0] == quote {
			return token{kind: literalToken, text: rest[:len(rest)-len(tail)+1], value: TextValue(content.String())}
		}
		// As in Python, a backslash that begins no escape stands for itself.
		character, multibyte, after, err := strconv.UnquoteChar(tail, quote)
		switch {
		case tail[0] != '\\' || err != nil:
			content.WriteByte(tail[0])
			after = tail[1:]
		case multibyte:
			content.WriteRune(character)
		default:
			content.WriteByte(byte(character))
		}
		tail = after
	}
	line, _, _ := strings.Cut(rest, "\n")
	return broken(line, "this text is never closed", "end it with a straight "+string(quote))
}
