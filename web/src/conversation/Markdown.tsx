export function Markdown({ text }: { text: string }) {
  return <div>{text}</div>;
}
