package main

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"tensormorph/internal/api"
)

// longestAnswer tells a request that hangs from one that waits its turn on a busy machine.
const longestAnswer = 5 * time.Minute

// client is one browser or program. Its choices follow from its seed, though not their timing.
type client struct {
	number  int
	random  *rand.Rand
	address string
	http    *http.Client
	world   *world
	judge   *judge
	// review is of its last answers, and runs beside its next requests.
	review sync.WaitGroup
}

func newClient(number int, seed uint64, address string, world *world, judge *judge) *client {
	return &client{
		number: number, random: rand.New(rand.NewPCG(seed, uint64(number))), address: address, world: world, judge: judge,
		http: &http.Client{Transport: &http.Transport{}, Timeout: longestAnswer},
	}
}

func (c *client) run(ctx context.Context) {
	defer c.http.CloseIdleConnections()
	defer c.review.Wait()
	// The first visits differ, so that even a short run has each kind.
	visits[c.number%len(visits)](c)
	for ctx.Err() == nil {
		pick(c.random, visits)(c)
	}
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

func (c *client) send(asked call, modelID string) answer {
	defer c.world.traffic.begin(asked)()
	response, err := c.http.Do(asked.request(c.address, modelID))
	if err != nil {
		return answer{body: []byte(err.Error())}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{body: []byte(err.Error())}
	}
	return answer{response.StatusCode, body}
}

// drop leaves within a few milliseconds, and at the latest when the answer begins.
func (c *client) drop(asked call, modelID string) {
	defer c.world.traffic.begin(asked)()
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(c.random.IntN(20_000))*time.Microsecond)
	defer cancel()
	if response, err := c.http.Do(asked.request(c.address, modelID).WithContext(ctx)); err == nil {
		_ = response.Body.Close()
	}
	c.judge.tally.count(asked, dropped)
}

// do makes a request that no other workspace can answer alike. It must succeed, and pass the check if there is one.
func (c *client) do(asked call, modelID string, check func(answer) bool) (got answer, ok bool) {
	got = c.send(asked, modelID)
	switch {
	case got.status == http.StatusNotFound && asked.isOfModel() && !c.world.staysOpen(modelID):
		c.judge.tally.count(asked, closed)
	case !got.isSuccess() || (check != nil && !check(got)):
		c.judge.tally.blame(modelID, asked, "got %d %.300q", got.status, got.body)
	default:
		c.judge.tally.count(asked, succeeded)
		return got, true
	}
	return got, false
}

// open returns the model's id.
func (c *client) open(about subject) string {
	got, _ := c.do(opening(about.ref), "", nil)
	id := decoded[api.Model](got).ID
	if about.staysOpen() {
		c.world.kept.Store(id, true)
	}
	for _, settle := range about.settling {
		c.do(settle, id, nil)
	}
	return id
}

// ask puts some of a subject's questions, and hands the answers to the judge. It drops one request in eight, and then
// asks again, as a page does that scrolls away and back.
func (c *client) ask(about subject, modelID string, count int) {
	var exchanges []exchange
	for range count {
		asked := pick(c.random, about.questions).about(about, c.random)
		if c.random.IntN(8) == 0 {
			c.drop(asked.call, modelID)
		}
		got := c.send(asked.call, modelID)
		if got.status == http.StatusNotFound && asked.isOfModel() && about.isShared() {
			c.judge.tally.count(asked.call, closed)
			break
		}
		exchanges = append(exchanges, exchange{asked, got})
	}
	c.review.Wait()
	c.review.Go(func() { c.judge.review(about, exchanges) })
}
