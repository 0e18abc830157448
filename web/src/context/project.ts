import { computed, signal } from '@preact/signals';
import { ApiError, api } from '../api/client';
import { projectApi } from '../api/project';
import { QueryApi } from '../api/query';
import type { ModelLink, Outcome, Problem, Project, ProjectContent, Spot } from '../api/types';
import { type Place, startPage } from './place';
import { cellOfIndex, describeSpot, expressionOf } from './spot';

const pollInterval = 1500;

/** Where opening a project leads, and why, if that is not where it was left. */
interface Landing {
  place: Place;
  problem?: Problem;
}

function stateIn(answer: Project | Outcome): Project {
  return 'question' in answer ? answer.project : answer;
}

/** The project that the engine has open. Every window shows the same one. */
export class OpenProject {
  readonly state = signal<Project | undefined>(undefined);
  readonly content = computed<ProjectContent>(() => this.state.value?.content ?? {});
  /** The project as it was when this window last opened one, and the place that stood in for its view, if any did. */
  readonly arrival = signal<{ content: ProjectContent; standIn?: Place } | undefined>(undefined);
  private queue: Promise<unknown> = Promise.resolve();

  /** Follows what other windows and processes do to the project, for as long as the page lives. */
  async watch(): Promise<never> {
    for (;;) {
      // The status poll reports a lost engine.
      await this.refresh().catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, pollInterval));
    }
  }

  refresh(): Promise<Project> {
    return this.inTurn(projectApi.state);
  }

  /** Makes a request after those before it, so that an older state never replaces a newer one. */
  inTurn<T extends Project | Outcome>(request: () => Promise<T>): Promise<T> {
    const answer = this.queue.then(async () => {
      const result = await request();
      const state = stateIn(result);
      if (JSON.stringify(state) !== JSON.stringify(this.state.peek())) {
        this.state.value = state;
      }
      return result;
    });
    this.queue = answer.catch(() => {});
    return answer;
  }

  /** Turns the items of before into those of after. A spot without a model is in the open one with the given id. */
  async edit(before: ProjectContent, after: ProjectContent, model = ''): Promise<void> {
    await this.inTurn(() => projectApi.edit({ before, after, model }));
  }

  linkOf(spot: Spot | undefined): ModelLink | undefined {
    return this.state.value?.links.find(({ model }) => model === spot?.model);
  }

  /** Opens a project, or for an empty path the untitled one. */
  async open(path: string, signal: AbortSignal): Promise<Landing> {
    const { content, links } = await this.inTurn(() => projectApi.open(path, signal));
    const { view } = content;
    const link = [this.linkOf(view), ...links].find((each) => each?.open);
    const landing: Landing = { place: { ...startPage, model: link?.ref ?? '' } };
    const standIn = landing.place;
    if (view && link?.model === view.model) {
      try {
        await refuseCostly(link.open, view, signal);
        landing.place = await this.placeOf(view, signal);
      } catch (error) {
        if (!(error instanceof ApiError)) {
          throw error;
        }
        landing.problem = error.problem;
      }
    }
    this.arrival.value = { content, standIn: landing.place === standIn ? standIn : undefined };
    return landing;
  }

  /** Finds a spot, and opens its model if need be. */
  async placeOf(spot: Spot, signal: AbortSignal): Promise<Place> {
    const { model, ref, address } = await projectApi.locate(spot, signal);
    if (!address) {
      const cause = 'The model has no node of this name, or at its address.';
      throw new ApiError(404, { subject: describeSpot(spot), cause, cure: 'Check that it is the right model.' });
    }
    const cell = spot.index && cellOfIndex(await api.model(model).detail(address, signal), spot.index);
    return { model: ref, node: address, cell, params: spot.settings ?? {} };
  }
}

/** Opening a project starts no work that the Console would ask about first. */
async function refuseCostly(model: string, { address }: Spot, signal: AbortSignal): Promise<void> {
  const text = expressionOf(address);
  if (text === undefined) {
    return;
  }
  const request = { text, confirmed: false, sort: '', descending: false, offset: 0, limit: 1 };
  const { cost } = await new QueryApi(model).run(request, signal);
  if (cost) {
    const cause = `The project was left at this expression. ${cost}`;
    throw new ApiError(409, { subject: text, cause, cure: 'Run it in the Console to see it again.' });
  }
}
