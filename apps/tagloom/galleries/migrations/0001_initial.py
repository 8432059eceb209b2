import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Picture',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('width', models.PositiveIntegerField()),
                ('height', models.PositiveIntegerField()),
                ('captured_at', models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Gallery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, max_length=1000)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='galleries', to='projects.project')),
            ],
            options={
                'verbose_name_plural': 'galleries',
            },
        ),
        migrations.CreateModel(
            name='Image',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.CharField(max_length=1000)),
                ('key', models.TextField(editable=False)),
                ('position', models.PositiveIntegerField()),
                ('finished', models.BooleanField(default=False)),
                ('newest_tag_id', models.BigIntegerField(default=0)),
                ('revision', models.BigIntegerField(default=0)),
                ('gallery', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='images', to='galleries.gallery')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='images', to='projects.project')),
                ('picture', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='images', to='galleries.picture')),
            ],
        ),
        migrations.AddConstraint(
            model_name='gallery',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='one_gallery_a_name'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(fields=['gallery', 'position'], name='galleries_i_gallery_dd7047_idx'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(fields=['project', 'revision'], name='galleries_i_project_12d821_idx'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(condition=models.Q(('finished', False)), fields=['project', 'gallery', 'position'], name='open_images'),
        ),
        migrations.AddConstraint(
            model_name='image',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='one_image_a_path'),
        ),
    ]
