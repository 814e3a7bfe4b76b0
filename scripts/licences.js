// The licences of the packages that esbuild has bundled, which must travel with their code.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

export const LICENCES_FILE = 'THIRD-PARTY-LICENSES.txt';

const HEADING = 'Kedi debugger bundles the packages below, each under its own licence.\n';
const RULE = '='.repeat(80);
const NOTICE_NAME = /^(?:licen[cs]e|copying|notice|third.?party.?notices?)(?:[-_][\w-]+)?(?:\.(?:md|txt))?$/i;
const OPENING_COMMENT = /^\s*(?:\/\*[^]*?\*\/|(?:\/\/.*\r?\n)+)/;
const APACHE_NOTE = 'It ships no licence file. The Apache License 2.0 is given in full elsewhere in this file.\n';
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/**
 * The bundled files of each package, by its folder.
 *
 * @param {string} root
 * @param {import('esbuild').Metafile[]} metafiles
 */
function bundledFiles(root, metafiles) {
  /** @type {Map<string, Set<string>>} */
  const packages = new Map();
  const outputs = metafiles.flatMap((metafile) => Object.values(metafile.outputs));
  for (const [path, { bytesInOutput }] of outputs.flatMap(({ inputs }) => Object.entries(inputs))) {
    const top = PACKAGE_FOLDER.exec(path)?.[0];
    if (top === undefined || bytesInOutput === 0) continue;
    const folder = join(root, top);
    packages.set(folder, (packages.get(folder) ?? new Set()).add(join(root, path)));
  }
  return packages;
}

/**
 * At any depth, since a package may keep code of others beside a licence of its own.
 *
 * @param {string} folder
 * @returns {string[]}
 */
function noticeFilesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : noticeFilesIn(join(folder, entry.name));
    return NOTICE_NAME.test(entry.name) ? [join(folder, entry.name)] : [];
  });
}

/**
 * The copyright comments that open a built file's sources. Its own build has dropped them, but its map has not.
 *
 * @param {string} file
 * @returns {string[]}
 */
function headersOf(file) {
  if (!existsSync(`${file}.map`)) return [];
  const { sourcesContent = [] } = JSON.parse(readFileSync(`${file}.map`, 'utf8'));
  const headers = sourcesContent.map((source) => OPENING_COMMENT.exec(source ?? '')?.[0].trim() ?? '');
  return headers.filter((header) => /copyright/i.test(header));
}

/**
 * @param {string} folder
 * @param {Set<string>} files
 */
function readPackage(folder, files) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const paths = noticeFilesIn(folder).sort();
  const notices = [
    ...paths.map(
      (path) => `--- ${relative(folder, path).replaceAll(sep, '/')}\n\n${readFileSync(path, 'utf8').trim()}\n`,
    ),
    ...[...new Set([...files].flatMap(headersOf))].sort().map((header) => `--- In its sources\n\n${header}\n`),
  ];
  const hasOwnFile = paths.some((path) => dirname(path) === folder);
  return { title: `${name} ${version} (${license ?? 'see below'})`, license, notices, hasOwnFile };
}

/**
 * The text of the licences file. Throws for a package whose terms it cannot give.
 *
 * @param {string} root The folder that the metafiles' paths start at.
 * @param {import('esbuild').Metafile[]} metafiles
 * @param {string} earlier An earlier result, to add to.
 * @returns {string}
 */
export function licencesOf(root, metafiles, earlier = HEADING) {
  const packages = [...bundledFiles(root, metafiles)].map(([folder, files]) => readPackage(folder, files));
  // Unlike MIT or BSD, Apache's text names no holder, so another package's copy serves.
  const hasApacheText = packages.some(({ notices }) => notices.join().includes('END OF TERMS AND CONDITIONS'));
  let text = earlier;
  for (const { title, license, notices, hasOwnFile } of packages.sort((a, b) => (a.title < b.title ? -1 : 1))) {
    const heading = `\n${RULE}\n${title}\n${RULE}\n\n`;
    if (text.includes(heading)) continue;
    if (!hasOwnFile && !(license === 'Apache-2.0' && hasApacheText)) {
      throw new Error(`${title} is bundled, but has no licence file.`);
    }
    text += heading + [...(hasOwnFile ? [] : [APACHE_NOTE]), ...notices].join('\n');
  }
  return text;
}
