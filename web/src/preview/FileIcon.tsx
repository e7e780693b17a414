import {
  File,
  FileArchive,
  FileCode,
  FileImage,
  FileSpreadsheet,
  FileText,
  Folder,
  Globe,
  type LucideIcon,
  Mail,
  Presentation,
} from "lucide-react";
import { baseName } from "../words/figures";

const ICONS: [LucideIcon, string][] = [
  [FileSpreadsheet, "xlsx xlsm xlsb xls xltx ods et csv tsv parquet"],
  [FileText, "docx docm doc odt rtf wps pdf md markdown txt log"],
  [Presentation, "pptx pptm ppsx ppt odp dps"],
  [FileImage, "png jpg jpeg gif webp bmp tif tiff svg heic"],
  [Globe, "html htm xhtml geojson"],
  [FileArchive, "zip gz tgz 7z rar"],
  [Mail, "eml msg"],
  [FileCode, "py js ts jsx tsx json xml yaml yml toml css sh sql c h cpp java go rs rb php r ipynb"],
];

export const extension = (path: string) => /\.([^.]+)$/.exec(baseName(path))?.[1]?.toLowerCase() ?? "";

export function FileIcon({ path, folder, size = 18 }: { path: string; folder?: boolean; size?: number }) {
  const known = ICONS.find(([, endings]) => endings.split(" ").includes(extension(path)));
  const Icon = folder ? Folder : (known?.[0] ?? File);
  return <Icon size={size} />;
}
