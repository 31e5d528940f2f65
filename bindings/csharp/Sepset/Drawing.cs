#nullable enable
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>A picture of a network, a tree or an engine.</summary>
    public sealed unsafe class Drawing : Handle
    {
        internal Drawing(Draw draw)
        {
            sepset_drawing* made;
            Own(draw(&made), &made);
        }

        internal Drawing(Engine engine)
        {
            sepset_drawing* made;
            sepset_error error;
            Own(engine.Alive(sepset_engine_draw_with_error(engine.Raw, &made, &error)), &made, &error);
        }

        internal delegate int Draw(sepset_drawing** made);

        /// <summary>A whole SVG image.</summary>
        public string Svg => Alive(Text.Read(sepset_drawing_svg((sepset_drawing*)Address)));

        /// <summary>The picture in Graphviz's language.</summary>
        public string Dot => Alive(Text.Read(sepset_drawing_dot((sepset_drawing*)Address)));

        private protected override void Free(void* handle) => sepset_drawing_free((sepset_drawing*)handle);
    }
}
