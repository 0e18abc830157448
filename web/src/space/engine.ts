import { exchange, modelRoute } from '../api/client';
import type { Model, SceneRequest } from '../api/types';
import type { Scene } from './scene';

/** A scene that the engine lays out. Each call makes one that is loaded anew, so a component memoises it. */
export function engineScene(model: Pick<Model, 'id'>, name: string, options: Record<string, string> = {}): Scene {
  const route = `${modelRoute(model.id)}/scene/${name}`;
  const request = (ids: readonly string[]): SceneRequest => ({ ids: [...ids], options });
  return {
    key: name,
    followsIndex: true,
    open: (ids, signal) => exchange(`${route}/open`, request(ids), signal),
    locate: (node, signal) => exchange(`${route}/locate?${new URLSearchParams({ node })}`, request([]), signal),
  };
}
