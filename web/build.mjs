// Bundles the workbench into dist, or into the folder given as the first argument. The same sources give the same bytes.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

const root = import.meta.dirname;
const output = process.argv[2] ? resolve(process.argv[2]) : join(root, 'dist');
const assets = join(output, 'assets');

// Each library is a file of its own, which changes only when the library does.
const libraries = {
  preact: 'preact',
  'preact/hooks': 'preact-hooks',
  'preact/jsx-runtime': 'preact-jsx',
  '@preact/signals': 'signals',
  '@tanstack/virtual-core': 'virtual',
  dockview: 'dockview',
  three: 'three',
};

/** Leaves imports of the libraries to the browser, which finds their files under folder. */
function linkLibraries(folder) {
  return {
    name: 'link-libraries',
    setup(bundler) {
      bundler.onResolve({ filter: /^[@a-z]/ }, ({ path, kind }) => {
        const linked = kind === 'import-statement' && path in libraries;
        return linked ? { path: `${folder}/${libraries[path]}.js`, external: true } : undefined;
      });
    },
  };
}

/** Returns the licence of every package that ships in the bundle. */
function licences() {
  const { packages } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));
  const shipped = Object.entries(packages).filter(([folder, entry]) => folder !== '' && !entry.dev);
  const notices = shipped.map(([folder, entry]) => {
    const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    const text = readFileSync(join(root, folder, file), 'utf8').trim();
    return `== ${folder.replace('node_modules/', '')} ${entry.version} ==\n\n${text}\n`;
  });
  return notices.join('\n');
}

const shared = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  lineLimit: 500,
  format: 'esm',
  target: 'es2022',
  logLevel: 'warning',
  define: { 'process.env.NODE_ENV': '"production"' },
};

rmSync(assets, { recursive: true, force: true });
mkdirSync(assets, { recursive: true });
await build({
  ...shared,
  entryPoints: [
    ...Object.entries(libraries).map(([name, file]) => ({ in: name, out: file })),
    { in: 'dockview/dist/styles/dockview.css', out: 'dockview' },
  ],
  outdir: join(assets, 'vendor'),
  plugins: [linkLibraries('.')],
});
// The 3D views are imported on demand, and so become files of their own.
await build({
  ...shared,
  entryPoints: [{ in: 'src/main.tsx', out: 'workbench' }],
  splitting: true,
  outdir: assets,
  loader: { '.glsl': 'text' },
  plugins: [linkLibraries('./vendor')],
});
// Their styles are in workbench.css as well.
for (const file of readdirSync(assets).filter((name) => name.endsWith('.css') && name !== 'workbench.css')) {
  rmSync(join(assets, file));
}
writeFileSync(join(assets, 'vendor', 'LICENSES.txt'), licences());
copyFileSync(join(root, 'src', 'icon.svg'), join(assets, 'icon.svg'));
copyFileSync(join(root, 'src', 'index.html'), join(output, 'index.html'));
