package objecttest

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"tensormorph/internal/testkit"
)

// ReaderKey is the access key of a user who may get objects and not list them. Its secret is SecretKey too.
const ReaderKey = "TESTREADERKEY"

const (
	region   = "us-east-1"
	unhashed = "UNSIGNED-PAYLOAD"
	// Anyone may read the bucket "public".
	identities = `{"identities": [
		{"name": "owner", "actions": ["Admin", "Read", "List", "Write"],
		 "credentials": [{"accessKey": "` + AccessKey + `", "secretKey": "` + SecretKey + `"}]},
		{"name": "reader", "actions": ["Read"],
		 "credentials": [{"accessKey": "` + ReaderKey + `", "secretKey": "` + SecretKey + `"}]},
		{"name": "anonymous", "actions": ["Read:public", "List:public"]}]}`
)

var (
	owner  = aws.Credentials{AccessKeyID: AccessKey, SecretAccessKey: SecretKey}
	signer = v4.NewSigner(func(options *v4.SignerOptions) { options.DisableURIPathEscaping = true })
)

// Seaweed is a SeaweedFS server on loopback, with authentication on.
type Seaweed struct{ URL string }

// NewSeaweed starts the program that TMORPH_TEST_WEED names, with empty buckets, and skips the test without one.
func NewSeaweed(t testing.TB, buckets ...string) Seaweed {
	program := os.Getenv("TMORPH_TEST_WEED")
	if program == "" {
		t.Skip("set TMORPH_TEST_WEED to SeaweedFS's program weed, as scripts/test does where scripts/setup installed it")
	}
	folder := t.TempDir()
	config := filepath.Join(folder, "s3.json")
	testkit.Write(t, config, []byte(identities))
	arguments := []string{
		"server", "-s3", "-s3.config=" + config, "-dir=" + folder, "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=0",
		"-filer.localSocket=" + filepath.Join(folder, "f"), "-s3.localSocket=" + filepath.Join(folder, "s"),
	}
	ports := freePorts(t, 8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		arguments = append(arguments,
			fmt.Sprintf("-%s.port=%d", service, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", service, ports[2*i+1]))
	}
	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), program, arguments...)
	server.Dir, server.Stdout, server.Stderr = folder, &log, &log
	server.Env = append(os.Environ(), "WEED_MASTER_VOLUME_GROWTH_COPY_1=1") // it would make seven volumes for each bucket
	testkit.Check(t, server.Start())
	t.Cleanup(func() {
		if _ = server.Wait(); t.Failed() {
			t.Logf("the end of SeaweedFS's log:\n%s", log.Bytes()[max(0, log.Len()-2000):])
		}
	})
	s := Seaweed{URL: fmt.Sprint("http://127.0.0.1:", ports[0])}
	for _, bucket := range buckets {
		s.Put(t, bucket, nil)
	}
	return s
}

func freePorts(t testing.TB, count int) (ports []int) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		testkit.Check(t, err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// Put makes or replaces the object at BUCKET/KEY, or makes a bucket. It waits for a server that is still starting.
func (s Seaweed) Put(t testing.TB, path string, content []byte) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		request := s.request(t, http.MethodPut, path, content)
		request.Header.Set("X-Amz-Content-Sha256", unhashed)
		testkit.Check(t, signer.SignHTTP(t.Context(), owner, request, unhashed, "s3", region, time.Now()))
		response, err := http.DefaultClient.Do(request)
		if err == nil {
			body, _ := io.ReadAll(response.Body)
			if _ = response.Body.Close(); response.StatusCode == http.StatusOK {
				return
			}
			err = fmt.Errorf("%s: %s", response.Status, body)
		}
		if time.Now().After(deadline) {
			t.Fatalf("putting %s: %v", path, err)
		}
	}
}

// Presign returns an address of BUCKET/KEY that holds for ten minutes from that time.
func (s Seaweed) Presign(t testing.TB, path string, at time.Time) string {
	request := s.request(t, http.MethodGet, path, nil)
	request.URL.RawQuery = "X-Amz-Expires=600"
	address, _, err := signer.PresignHTTP(t.Context(), owner, request, unhashed, "s3", region, at)
	testkit.Check(t, err)
	return address
}

func (s Seaweed) request(t testing.TB, method, path string, content []byte) *http.Request {
	address := s.URL + "/" + httpbinding.EscapePath(path, false)
	request, err := http.NewRequestWithContext(t.Context(), method, address, bytes.NewReader(content))
	testkit.Check(t, err)
	return request
}
