package objecttest

import (
	"bytes"
	"fmt"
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

// identities let anyone read the bucket "public".
const identities = `{"identities": [
	{"name": "owner", "actions": ["Admin", "Read", "List", "Write"],
	 "credentials": [{"accessKey": "` + AccessKey + `", "secretKey": "` + SecretKey + `"}]},
	{"name": "reader", "actions": ["Read"],
	 "credentials": [{"accessKey": "` + ReaderKey + `", "secretKey": "` + SecretKey + `"}]},
	{"name": "anonymous", "actions": ["Read:public", "List:public"]}]}`

// Seaweed is a SeaweedFS server on loopback, with authentication on.
type Seaweed struct {
	URL   string
	filer string
}

// NewSeaweed starts the program that TMORPH_TEST_WEED names, with objects by BUCKET/KEY. It skips the test without one.
func NewSeaweed(t testing.TB, objects map[string][]byte) Seaweed {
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
		"-filer.saveToFilerLimit=1000000", "-volume.minFreeSpace=0",
		"-filer.localSocket=" + filepath.Join(folder, "f"), "-s3.localSocket=" + filepath.Join(folder, "s"),
	}
	ports := freePorts(t, 8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		arguments = append(arguments,
			fmt.Sprintf("-%s.port=%d", service, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", service, ports[2*i+1]))
		// The server makes this wherever its folder is, and is killed before it can remove it.
		t.Cleanup(func() { _ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", service, ports[2*i+1])) })
	}
	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), program, arguments...)
	server.Dir, server.Stdout, server.Stderr = folder, &log, &log
	testkit.Check(t, server.Start())
	t.Cleanup(func() {
		if _ = server.Wait(); t.Failed() {
			t.Logf("the end of SeaweedFS's log:\n%s", log.Bytes()[max(0, log.Len()-2000):])
		}
	})
	s := Seaweed{URL: fmt.Sprint("http://127.0.0.1:", ports[0]), filer: fmt.Sprint("http://127.0.0.1:", ports[6])}
	s.await(t)
	for path, content := range objects {
		s.Put(t, path, content)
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

func (s Seaweed) await(t testing.TB) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		_, err := send(t, http.MethodGet, s.URL+"/status", nil)
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("SeaweedFS has not started: %v", err)
		}
	}
}

// Put makes or replaces the object at BUCKET/KEY, which is under 1 MB. It goes in through the filer, which keeps so
// small a file itself. Through S3 it would wait for the volumes, which take none until the server is 15 s old.
func (s Seaweed) Put(t testing.TB, path string, content []byte) {
	t.Helper()
	status, err := send(t, http.MethodPut, s.filer+"/buckets/"+httpbinding.EscapePath(path, false), content)
	if err != nil || status != http.StatusCreated {
		t.Fatalf("putting %s: HTTP %d, %v", path, status, err)
	}
}

// Presign returns an address of BUCKET/KEY that holds for ten minutes from that time.
func (s Seaweed) Presign(t testing.TB, path string, at time.Time) string {
	unsigned := s.URL + "/" + httpbinding.EscapePath(path, false) + "?X-Amz-Expires=600"
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, unsigned, http.NoBody)
	testkit.Check(t, err)
	owner := aws.Credentials{AccessKeyID: AccessKey, SecretAccessKey: SecretKey}
	address, _, err := v4.NewSigner().PresignHTTP(t.Context(), owner, request, "UNSIGNED-PAYLOAD", "s3", "us-east-1", at)
	testkit.Check(t, err)
	return address
}

func send(t testing.TB, method, address string, content []byte) (status int, err error) {
	request, err := http.NewRequestWithContext(t.Context(), method, address, bytes.NewReader(content))
	testkit.Check(t, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}
