package server

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// smallestCompressed is about one packet: below it, compressing saves no time.
const smallestCompressed = 1400

var compressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // only an unknown level fails
	return compressor
}}

func compress(body []byte) []byte {
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	var packed bytes.Buffer
	compressor.Reset(&packed)
	_, _ = compressor.Write(body) // a buffer takes all
	_ = compressor.Close()
	return packed.Bytes()
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		coding, weight, isWeighted := strings.Cut(strings.ReplaceAll(offer, " ", ""), ";q=")
		if strings.EqualFold(coding, "gzip") {
			quality, _ := strconv.ParseFloat(weight, 64)
			return !isWeighted || quality > 0
		}
	}
	return false
}

func isWorthCompressing(r *http.Request, body []byte) bool {
	return len(body) >= smallestCompressed && acceptsGzip(r)
}
